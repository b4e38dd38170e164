fn main() -> std::process::ExitCode {
    hipify::command::main(std::env::args_os())
}
