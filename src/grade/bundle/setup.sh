#!/bin/sh
# Gradescope runs this once, when it builds the autograder's image.
set -e
packages={packages}
{package_checks}
if [ -n "$packages" ]; then
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends $packages
fi
{upgrades}
cd "$(dirname "$0")"
chmod +x hstar runtime/*
./hstar rubric {assignment} >/dev/null
