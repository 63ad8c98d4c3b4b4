//! Matching submissions to students through rosters, answer sheets and sections.

use super::{ASTAR_STUB, ASTAR_TASK, copy_regression_inputs, read_solution};
use crate::harness::{CommandOutput, TestWorkspace, assert_contains};

const LOGIN_GRADES: [(&str, &str); 2] = [("login1", "10"), ("login2", "7.5 no-reopening")];

fn grade_with_roster(workspace: &TestWorkspace, submissions: &str, roster: &str) -> CommandOutput {
    workspace
        .write_file("roster.csv", roster)
        .run_hstar(&format!("grade assignment.toml {submissions} --roster roster.csv --out out"))
}

#[test]
fn rosters_are_matched_by_login() {
    let workspace = copy_regression_inputs();
    for name in ["sis-login-id", "username", "no-header", "german"] {
        workspace
            .run_hstar(&format!(
                "grade assignment.toml logins --roster rosters/{name}.csv --out out"
            ))
            .assert_exit_code(0);
        workspace.assert_grades(&LOGIN_GRADES);
    }
    for roster in [
        "Course 101, spring\n\nName\tE-mail\nA B\tLOGIN1@example.edu\nC D\tlogin2@example.edu\nTotal\t2\n",
        "Sukunimi;Etunimi;Tunnus\nA;B;login1\nC;D;login2\n",
        "OrgDefinedId,Username,End-of-Line Indicator\n#1001,#login1,#\n#1002,#login2,#\n",
        "Name,Login,Section\nA B,login1,1\nA B,login1,2\nC D,login2,1\n",
        "One,Student,login1\nTwo,Student,login2\n",
        "Student,ID,SIS Login ID,Quiz (5)\nStudent 1,71,login1,3.00\nStudent 2,72,login2,3.00\n",
        "login1 A B\nlogin2 C D\n",
    ] {
        grade_with_roster(&workspace, "logins", roster).assert_exit_code(0);
        workspace.assert_grades(&LOGIN_GRADES);
        assert_eq!(workspace.read_review_reason("login1"), "", "{roster}");
    }
}

#[test]
fn names_match_in_any_order_case_and_form() {
    let workspace = copy_regression_inputs();
    let correct = read_solution("astar", "correct");
    let names = ["ann_lee", "Zoe\u{308} Ray", "hw1-jose-diaz", "oneilpat"];
    for name in names {
        workspace.write_submission(name, &correct);
    }
    grade_with_roster(
        &workspace,
        "class",
        "Name\nLee, Ann\nZOË RAY\nDíaz, José\nPat O'Neil\nBo Bay\n",
    )
    .assert_exit_code(0);
    workspace.assert_grades(
        &[&names.map(|name| (name, "10"))[..], &[("Bo Bay", "0 missing-file")]].concat(),
    );
}

#[test]
fn missing_submission_is_withheld_while_another_is_unmatched() {
    let workspace = copy_regression_inputs();
    grade_with_roster(&workspace, "logins", "name\nStudent One\nStudent Two\n")
        .assert_exit_code(2)
        .assert_output_contains(&["roster.csv", "no submission matches", "login1, login2"]);
    grade_with_roster(&workspace, "logins", "name,login\nA B,login1\nC D,other\n")
        .assert_exit_code(3)
        .assert_output_contains(&["could be theirs", "login2"]);
    workspace.assert_all_withheld(&[("C D", "could not be matched")]);
    assert!(!workspace.read_feedback("C D").contains("login2"));
    grade_with_roster(&workspace, "logins", "name,login\nA B,login1\nC D,login2\nE F,login3\n")
        .assert_exit_code(0);
    assert_eq!(workspace.read_grades()["E F"].0, "0");
    workspace.write_file("logins/scan.pdf", "%PDF");
    grade_with_roster(&workspace, "logins", "name,login\nA B,login1\nC D,login2\nE F,login3\n")
        .assert_exit_code(3)
        .assert_output_contains(&["scan.pdf"]);
    workspace.assert_all_withheld(&[("E F", "could not be matched")]);
    std::fs::rename(
        workspace.resolve_path("logins/scan.pdf"),
        workspace.resolve_path("logins/login3.pdf"),
    )
    .unwrap();
    grade_with_roster(&workspace, "logins", "login1\nlogin2\nlogin3\nlogin4\n").assert_exit_code(3);
    workspace.assert_grades(&[
        LOGIN_GRADES[0],
        LOGIN_GRADES[1],
        ("login3", ""),
        ("login4", "0 missing-file"),
    ]);
}

#[test]
fn unknown_first_line_of_a_list_gets_no_score() {
    let workspace = copy_regression_inputs();
    workspace.write_submission("ada", read_solution("astar", "correct"));
    grade_with_roster(&workspace, "class", "Opiskelija\nada\nbo\n").assert_exit_code(3);
    workspace.assert_grades(&[("Opiskelija", ""), ("ada", "10"), ("bo", "0 missing-file")]);
}

#[test]
fn duplicate_submissions_are_withheld() {
    let workspace = copy_regression_inputs();
    let correct = read_solution("astar", "correct");
    let faulty = read_solution("astar", "no-reopening");
    workspace
        .write_submission("Ann Lee", &correct)
        .write_submission("ann lee", &faulty)
        .write_submission("Bo Bay", &correct)
        .write_submission("Bay, Bo", ASTAR_STUB);
    workspace.run_grade(ASTAR_TASK).assert_exit_code(3);
    workspace.assert_grades(&[("Ann Lee", ""), ("Bo Bay", "10"), ("Bay, Bo", "")]);
    assert_contains(&workspace.read_review_reason("Bo Bay"), &["similar name"]);
    grade_with_roster(&workspace, "class", "name\nAnn Lee\nBo Bay\n").assert_exit_code(3);
    workspace
        .assert_all_withheld(&[("Bo Bay", "match one student"), ("Bay, Bo", "match one student")]);
}

#[test]
fn sections_of_any_size_are_detected() {
    let workspace = copy_regression_inputs();
    workspace.write_file("sections/notes.txt", "Due on Friday");
    workspace
        .run_hstar("grade assignment.toml sections --out out --roster rosters/sections.txt")
        .assert_exit_code(0)
        .assert_output_contains(&["read as sections"]);
    workspace.assert_grades(&[LOGIN_GRADES[0], LOGIN_GRADES[1], ("login3", "10")]);
    workspace
        .run_hstar("grade assignment.toml sections --out out")
        .assert_exit_code(2)
        .assert_output_contains(&["whether `monday` is a section", "--roster"]);
    workspace.write_file("sections/late/week2/login4.py", read_solution("astar", "correct"));
    workspace.write_file("sections/login5/hw/search.py", read_solution("astar", "correct"));
    grade_with_roster(&workspace, "sections", "login1\nlogin2\nlogin3\nlogin4\nlogin5\n")
        .assert_exit_code(0);
    workspace.assert_grades(&[
        LOGIN_GRADES[0],
        LOGIN_GRADES[1],
        ("login3", "10"),
        ("login4", "10"),
        ("login5", "10"),
    ]);
}

#[test]
fn sections_and_wrapper_directories_are_detected_without_roster() {
    for (files, students) in [
        (
            "mon/ada/search.py mon/bo.py tue/cy/astar.py tue/di/search.py wed/ed/search.py",
            "ada bo cy di ed",
        ),
        ("download/hw1_ada/search.py download/hw1_bo/search.py", "hw1_ada hw1_bo"),
        ("ada/hw1_final/search.py ada/v2/search.py bo/mine/search.py", "ada bo"),
        ("ada.py bo.txt", "ada bo"),
    ] {
        let workspace = TestWorkspace::new();
        for file in files.split(' ') {
            workspace.write_file(&format!("class/{file}"), ASTAR_STUB);
        }
        workspace.run_grade(ASTAR_TASK);
        assert_eq!(workspace.read_grades().into_keys().collect::<Vec<_>>().join(" "), students);
    }
}

#[test]
fn output_directory_is_not_treated_as_submission() {
    let workspace = copy_regression_inputs();
    for output_directory in
        ["logins", "logins", "logins/runs/first", "logins/login1", "logins/login1", "out"]
    {
        workspace
            .run_hstar(&format!("grade assignment.toml logins --out {output_directory}"))
            .assert_exit_code(0);
        let rows = workspace.read_csv(&format!("{output_directory}/grades.csv"));
        let cells: Vec<_> =
            rows.iter().map(|row| [&row["student"], &row["score"], &row["review"]]).collect();
        assert_eq!(cells, [["login1", "10", ""], ["login2", "7.5", ""]], "{output_directory}");
    }
    for _ in 0..2 {
        let output = workspace.run_hstar("grade assignment.toml canvas --out canvas");
        assert!(
            !output
                .assert_exit_code(0)
                .assert_output_contains(&["canvas.csv"])
                .stderr
                .contains("not graded")
        );
    }
}

#[test]
fn moodle_groups_are_matched_to_roster() {
    let workspace = copy_regression_inputs();
    let worksheet = workspace.read_file("moodle-groups/worksheet.csv")
        + "Participant 5,Student Five,,No submission,Group C,,100.00,Yes,-,-,\n\
           Participant 16,Student Six,,Submitted for grading - late,Group D,,100.00,Yes,-,-,\n";
    grade_with_roster(&workspace, "moodle-groups/download --worksheet roster.csv", &worksheet)
        .assert_exit_code(3);
    workspace.assert_grades(&[
        ("Group A (5)", "10"),
        ("Group B (6)", "7.5 no-reopening"),
        ("Student Five (5)", "0 missing-file"),
        ("Student Six (16)", ""),
    ]);
    let cells: Vec<String> =
        workspace.read_csv("out/moodle.csv").iter().map(|row| row["Grade"].clone()).collect();
    assert_eq!(cells, ["100.00", "100.00", "75.00", "75.00", "0.00"]);
}

#[test]
fn blackboard_and_brightspace_grade_the_newest_attempt() {
    let workspace = copy_regression_inputs();
    let correct = read_solution("astar", "correct");
    let faulty = read_solution("astar", "no-reopening");
    for (name, contents) in [
        ("blackboard/HW_1_1001_attempt_2027-01-03-09-00-00_search.py", &*faulty),
        (
            "blackboard/HW_1_1001_attempt_2027-01-04-09-00-00_search.py",
            "from helper import astar_search",
        ),
        ("blackboard/HW_1_1001_attempt_2027-01-04-09-00-00_helper.py", &correct),
        ("blackboard/HW_1_1001_attempt_2027-01-04-09-00-00.txt", "Name: Ann Lee (1001)\n"),
        ("blackboard/HW_1_b_bay_attempt_2027-01-04-09-00-00_search.py", &faulty),
        ("brightspace/7-55 - Ann Lee - Jan 4, 2027 934 AM/search.py", &faulty),
        ("brightspace/7-55 - Ann Lee - Jan 4, 2027 534 PM/search.py", &correct),
        ("brightspace/8-55 - Bo Bay - Jan 4, 2027 534 PM/search.py", &correct),
        ("brightspace/8-55 - Bo Bay - Jan 5, 2027 534 PM/notes.txt", "A comment"),
        ("brightspace/index.html", "http://example.org"),
    ] {
        workspace.write_file(name, contents);
    }
    let roster = "Last Name,First Name,Username\nLee,Ann,1001\nBay,Bo,b_bay\nCox,Cy,ccox\n";
    grade_with_roster(&workspace, "blackboard", roster).assert_exit_code(0);
    workspace.assert_grades(&[
        ("Ann Lee (1001)", "10"),
        ("b_bay", "7.5 no-reopening"),
        ("Cy Cox", "0 missing-file"),
    ]);
    std::fs::remove_dir_all(workspace.resolve_path("out")).unwrap();
    grade_with_roster(&workspace, "brightspace", roster).assert_exit_code(3);
    workspace.assert_grades(&[
        ("Ann Lee (7)", "10"),
        ("Bo Bay (8)", ""),
        ("Cy Cox", "0 missing-file"),
    ]);
}

#[test]
fn answer_sheets_distinguish_students() {
    let workspace = copy_regression_inputs();
    let grade_sheet = |sheet: &str| {
        std::fs::remove_dir_all(workspace.resolve_path("out")).ok();
        workspace.run_hstar(&format!("grade forms/assignment.toml {sheet} --out out"))
    };
    grade_sheet("forms/letter-case.csv").assert_exit_code(0);
    workspace.assert_grades(&[("Student One", "10"), ("Student Two", "5 wrong-cost")]);
    grade_sheet("forms/anonymous.csv").assert_exit_code(0);
    workspace.assert_grades(&[("Student One", "10"), ("Student Two", "0 wrong-cost wrong-answer")]);
    for (sheet, expected) in [
        (
            "Name,Vorname,q1,q2\nLee,Ann,3,SAG\nLee,Bo,3,\n",
            &[("Ann Lee", "10"), ("Bo Lee", "5 missing-answer")][..],
        ),
        (
            "Email,Name,q1,q2\nta@x.edu,Ann Lee,3,SAG\nta@x.edu,Bo Lee,3,SAG\n",
            &[("Ann Lee", "10"), ("Bo Lee", "10")],
        ),
        ("name,q1,q2\nZoë,3,\nZoe\u{308},,SAG\n", &[("Zoë", "10")]),
        ("name,q1,q2\nAnn Lee,3,\n\"Lee, Ann\",,SAG\n", &[("Ann Lee", ""), ("Lee, Ann", "")]),
        ("name,q1,q2\nAnn Lee,3,SAG\nann lee,5,SAG\n", &[("Ann Lee", "")]),
        (
            "student,id,q1,q2\nLi Wei,71,3,SAG\nLi Wei,72,5,SG\nBo,73,3,SAG\n",
            &[("Li Wei", ""), ("Bo", "10")],
        ),
        ("ID,Email,q1,q2\n1,a@x.edu,3,\n2,A@x.edu,,SAG\n", &[("a@x.edu", "10")]),
        (
            "Email,Name,q1,q2\na@x.edu,Ann Lee,3,\nanonymous,Ann Lee,,SAG\n",
            &[("a@x.edu", ""), ("Ann Lee", "")],
        ),
    ] {
        workspace.write_file("sheet.csv", sheet);
        grade_sheet("sheet.csv").assert_exit_code(if expected[0].1.is_empty() { 3 } else { 0 });
        workspace.assert_grades(expected);
    }
}

#[test]
fn regrades_match_any_spelling_of_a_name() {
    let workspace = TestWorkspace::new();
    workspace.write_submission("Zoe\u{308} Ray", ASTAR_STUB).write_submission("bo", ASTAR_STUB);
    workspace
        .write_file("regrades.csv", "student,task,points\n\"Ray, Zoë\",astar,4\n#bo,astar,9\n")
        .run_grade(ASTAR_TASK)
        .assert_exit_code(0);
    workspace
        .assert_grades(&[("Zoe\u{308} Ray", "4 not-implemented"), ("bo", "0 not-implemented")]);
}
