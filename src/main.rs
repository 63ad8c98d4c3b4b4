//! The `hstar` command.

/// mimalloc requests huge pages, which avoids most page faults in a search on a large map.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    hstar::cli::main()
}
