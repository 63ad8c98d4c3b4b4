//! Shell and editor integration: help, completions, colour and JSON schemas.

use std::path::Path;

use serde_json::Value;

use crate::harness::{REPOSITORY_ROOT, TestWorkspace, read_files};

#[test]
fn every_command_has_example_and_completion() {
    let workspace = TestWorkspace::new();
    let help = workspace.run_hstar("--help").stdout;
    let command_section = help.split("Commands:\n").nth(1).unwrap().split("\n\n").next().unwrap();
    let commands: Vec<&str> = command_section
        .lines()
        .filter_map(|line| line[2..].split(' ').next())
        .filter(|name| !["", "help"].contains(name))
        .collect();
    assert_eq!(commands.len(), 12);
    for command in &commands {
        workspace
            .run_hstar(&format!("{command} --help"))
            .assert_exit_code(0)
            .assert_output_contains(&["Example", &format!("\n  hstar {command} ")]);
    }
    for shell in ["bash", "zsh", "fish"] {
        workspace
            .run_hstar(&format!("completions {shell}"))
            .assert_exit_code(0)
            .assert_output_contains(&commands);
    }
}

#[test]
fn colour_requires_terminal_or_environment_override() {
    let workspace = TestWorkspace::new();
    let is_coloured = |variables: &[(&str, &str)]| {
        let mut command = workspace.build_command("solve gone.txt");
        command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE").envs(variables.iter().copied());
        command.output().unwrap().stderr.contains(&0x1b)
    };
    assert!(!is_coloured(&[]) && is_coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!is_coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn init_writes_schema_directive() {
    let workspace = TestWorkspace::new();
    for (template, kind) in [("plain", "assignment"), ("experiment", "experiment")] {
        workspace.run_hstar(&format!("init {template} {template}")).assert_exit_code(0);
        let spec = workspace.read_file(&format!("{template}/{kind}.toml"));
        let schema = spec.lines().next().unwrap().strip_prefix("#:schema ").unwrap();
        assert_eq!(
            workspace.read_file(&format!("{template}/{schema}")),
            workspace.run_hstar(&format!("schema {kind}")).stdout
        );
    }
}

#[test]
fn schemas_accept_example_specs_and_reject_unknown_key() {
    let workspace = TestWorkspace::new();
    let [validate_experiment, validate_assignment] = ["experiment", "assignment"].map(|kind| {
        let schema: Value =
            serde_json::from_str(&workspace.run_hstar(&format!("schema {kind}")).stdout).unwrap();
        let mut schemas = boon::Schemas::new();
        let mut compiler = boon::Compiler::new();
        compiler.add_resource("urn:hstar", schema).unwrap();
        let root = compiler.compile("urn:hstar", &mut schemas).unwrap();
        move |spec: &Value| schemas.validate(spec, root).map_err(|error| format!("{error:#}"))
    });
    let mut spec_count = 0;
    for (path, text) in ["experiments", "templates", "reference"]
        .iter()
        .flat_map(|directory| read_files(&Path::new(REPOSITORY_ROOT).join(directory)))
    {
        let Ok(mut spec) = toml::from_slice::<Value>(&text) else { continue };
        let validate = match (spec.get("tasks"), spec.get("maps")) {
            (Some(_), _) => &validate_assignment,
            (None, Some(_)) => &validate_experiment,
            (None, None) => continue,
        };
        assert_eq!(validate(&spec), Ok(()), "{}", path.display());
        spec["titel"] = "x".into();
        assert!(validate(&spec).is_err());
        spec_count += 1;
    }
    assert!(spec_count >= 20, "{spec_count}");
}
