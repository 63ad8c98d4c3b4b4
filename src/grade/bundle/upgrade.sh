# The image's {tool} may be too old for programs that are valid in {version}.
installed=$({tool} --version | grep -o '[0-9][0-9.]*' | head -n 1)
if ! printf '%s\n' {version} "$installed" | sort --version-sort --check=quiet; then
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends ca-certificates curl libatomic1
  release=$(mktemp -d)
  curl --fail --silent --show-error --location --output "$release/archive.tar.gz" {url}
  (cd "$release" && tar --extract --strip-components=1 --file archive.tar.gz && {install_command})
  rm -r "$release"
  hash -r
fi
{tool} --version
