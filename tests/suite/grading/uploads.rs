//! Upload files never overwrite a grade that hstar did not compute.

use super::copy_regression_inputs;
use crate::harness::{CommandOutput, TestWorkspace};

const HEADER: &str = "Student,ID,Section,Homework 1\n";

fn grade_canvas(workspace: &TestWorkspace, gradebook: &str) -> CommandOutput {
    workspace.run_hstar(&format!("grade assignment.toml canvas --roster {gradebook} --out out"))
}

/// Returns `ID:GRADE` for each row of `canvas.csv`, sorted.
fn read_canvas_rows(workspace: &TestWorkspace) -> Vec<String> {
    let text = workspace.read_file("out/canvas.csv");
    let records = csv::Reader::from_reader(text.as_bytes()).into_records().map(Result::unwrap);
    let mut rows: Vec<String> = records.map(|row| format!("{}:{}", &row[1], &row[3])).collect();
    rows.sort();
    rows
}

#[test]
fn canvas_keeps_existing_grades() {
    let workspace = copy_regression_inputs();
    grade_canvas(&workspace, "gradebooks/existing-grades.csv")
        .assert_exit_code(0)
        .assert_output_contains(&["(103) has EX, not 0", "(104) has 9.50"]);
    assert!(workspace.read_file("out/canvas.csv").starts_with(HEADER));
    assert_eq!(read_canvas_rows(&workspace), ["101:10", "102:7.5", "105:0"]);
    workspace.write_file("edited.csv", "Student;ID;homework  1 (501)\nPoints Possible;;10,00\nOne, Student;101;10,00\nTwo, Student;102;9,00\n");
    grade_canvas(&workspace, "edited.csv")
        .assert_exit_code(0)
        .assert_output_contains(&["studenttwo (102) has 9,00, not 7.5"]);
    assert_eq!(
        workspace.read_file("out/canvas.csv"),
        "Student,ID,Section,homework  1 (501)\nstudentone,101,,10\n"
    );
}

#[test]
fn canvas_scores_are_scaled_to_gradebook() {
    let workspace = copy_regression_inputs();
    grade_canvas(&workspace, "gradebooks/100-points.csv")
        .assert_exit_code(0)
        .assert_output_contains(&["canvas.csv is scaled"]);
    assert_eq!(read_canvas_rows(&workspace), ["101:100", "102:75"]);
}

#[test]
fn canvas_gets_no_zero_where_the_existing_grade_is_unknown() {
    let workspace = copy_regression_inputs();
    let rows = "\"One, Student\",101,,\n\"Two, Student\",102,,\n\"Three, Student\",103,8,\n";
    for headings in ["Section,Notes", "Search (501),Quiz (502)"] {
        workspace.write_file("roster.csv", format!("Student,ID,{headings}\n{rows}"));
        grade_canvas(&workspace, "roster.csv")
            .assert_exit_code(0)
            .assert_output_contains(&["a 0 could replace a grade"]);
        assert_eq!(read_canvas_rows(&workspace), ["101:10", "102:7.5"]);
    }
    workspace
        .write_file("roster.csv", format!("Student,ID,Homework 1 (501),Homework 1 (502)\n{rows}"));
    grade_canvas(&workspace, "roster.csv")
        .assert_exit_code(0)
        .assert_output_contains(&["several assignments", "Homework 1 (502)"]);
    assert!(!workspace.resolve_path("out/canvas.csv").exists());
}

#[test]
fn withheld_grades_have_no_row() {
    let workspace = copy_regression_inputs();
    workspace.write_file("canvas/studentfive_105_9005_search.pdf", "%PDF");
    grade_canvas(&workspace, "gradebooks/existing-grades.csv").assert_exit_code(3);
    assert_eq!(read_canvas_rows(&workspace), ["101:10", "102:7.5"]);
    workspace.write_file("moodle/download/Student Three_13_assignsubmission_file/hw.rar", "Rar!");
    workspace.run_hstar(
        "grade assignment.toml moodle/download --worksheet moodle/worksheet.csv --out moodle-out",
    )
    .assert_exit_code(3);
    assert!(!workspace.read_file("moodle-out/moodle.csv").contains("Participant 13"));
}

#[test]
fn moodle_changes_only_empty_grade_cells() {
    let workspace = copy_regression_inputs();
    let worksheet = workspace
        .read_file("moodle/worksheet.csv")
        .replace("Presented in person", "\" =Presented,\nin person \"");
    workspace.write_file("worksheet.csv", &worksheet)
        .run_hstar("grade assignment.toml moodle/download --worksheet worksheet.csv --roster worksheet.csv --out out")
        .assert_exit_code(0)
        .assert_output_contains(&["Student Three (13) has 75.00, not 0"]);
    let expected = worksheet.replacen(",,100.00", ",100.00,100.00", 1);
    assert_eq!(workspace.read_file("out/moodle.csv"), format!("\u{feff}{expected}"));
    assert_eq!(workspace.read_csv("out/moodle.csv")[0]["Feedback comments"], "\"Good work\"");
}

#[test]
fn moodle_ignores_ids_that_are_equal_by_coincidence() {
    let workspace = copy_regression_inputs();
    let header = "Kennung,Name,Status,Bewertung,Bestwertung,Änderbar,Kommentar";
    workspace.write_file("worksheet.csv", format!("{header}\nTeilnehmer/in5,Ann Lee,,,\"10,00\",Ja,3\nTeilnehmer/in11,Student One,,,\"10,00\",Ja,3\n"));
    workspace.copy_directory("tests/regressions/files/moodle-groups/download", "moodle/download");
    workspace
        .run_hstar("grade assignment.toml moodle/download --worksheet worksheet.csv --out out")
        .assert_exit_code(0)
        .assert_output_contains(&["the name of Group A (5)"]);
    let rows = workspace.read_csv("out/moodle.csv");
    assert_eq!([&rows[0]["Bewertung"], &rows[1]["Bewertung"]], ["", "10,00"]);
}

#[test]
fn moodle_columns_may_be_in_any_order() {
    let workspace = copy_regression_inputs();
    workspace.write_file(
        "worksheet.csv",
        "Maximum grade;Status;Full name;Identifier;Grade\n20.00;;Student One;Participant 11;\n",
    );
    workspace
        .run_hstar("grade assignment.toml moodle/download --worksheet worksheet.csv --out out")
        .assert_exit_code(0);
    assert_eq!(workspace.read_csv("out/moodle.csv")[0]["Grade"], "20.00");
}
