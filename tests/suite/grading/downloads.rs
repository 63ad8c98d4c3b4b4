//! Downloads from Canvas, Moodle and Gradescope, rosters, and grade upload files.

use super::{ASTAR_TASK, build_zip, read_solution};
use crate::harness::{CommandOutput, TestWorkspace, assert_contains};

fn grade_download(
    workspace: &TestWorkspace,
    files: &[(&str, &[u8])],
    options: &str,
) -> CommandOutput {
    workspace
        .write_file("class.zip", build_zip(files))
        .run_hstar(&format!("grade assignment.toml class.zip --out out {options}"))
}

/// Returns a workspace with an assignment, a correct solution and a faulty solution.
fn create_fixture() -> (TestWorkspace, String, String) {
    let workspace = TestWorkspace::new();
    workspace.write_file(
        "assignment.toml",
        format!("title = 'HW 1'\ndue = 2027-01-04T12:00:00-08:00\n{ASTAR_TASK}"),
    );
    (workspace, read_solution("astar", "correct"), read_solution("astar", "no-reopening"))
}

#[test]
fn canvas_download_is_matched_to_roster() {
    let (workspace, correct, faulty) = create_fixture();
    let correct = correct.as_bytes();
    let faulty = faulty.as_bytes();
    let files: &[(&str, &[u8])] = &[
        ("doejane_LATE_3143_207797_search-1.py", b"from helper import astar_search"),
        ("doejane_LATE_3143_207798_helper-2.py", correct),
        ("doejane_3150_207799_search.py", faulty),
        ("li_2_77_207800_2027_01_hw.zip", &build_zip(&[("hw/Search.py", correct)])),
        ("张三_78_207801_search.py", correct),
        ("both_79_207802_search.py", correct),
        ("both_79_207803_search-1.py", faulty),
        ("typed_80_text.html", b"<p>sorry</p>"),
    ];
    workspace.write_file("roster.csv", "Student,ID,SIS User ID,Section\n    Points Possible,,,\n\"Doe, Jane\",3143,x,A\n\"Doe, Jane\",3150,y,B\n\"Absent, One\",99,z,B\n");
    workspace.write_file("regrades.csv", "student,task,points,reason\n78,astar,9,by id\n");
    grade_download(&workspace, files, "--roster roster.csv")
        .assert_exit_code(3)
        .assert_output_contains(&["Late submissions (no penalty): doejane (3143)"]);
    workspace.assert_grades(&[
        ("doejane (3143)", "10"),
        ("doejane (3150)", "7.5 no-reopening"),
        ("li_2 (77)", "10"),
        ("张三 (78)", "9"),
        ("both (79)", ""),
        ("typed (80)", "0 missing-file"),
        ("Absent, One (99)", "0 missing-file"),
    ]);
    assert_contains(
        &workspace.read_file("out/grades.csv"),
        &[
            "review,id,late\n",
            "doejane (3143),10,10,10,,3143,yes\n",
            "Nothing was submitted.",
            "could be search.py",
        ],
    );
    let canvas = workspace.read_file("out/canvas.csv");
    assert_contains(&canvas, &["Student,ID,Section,HW 1\n", "\ndoejane,3150,B,7.5\n"]);
    assert!(!canvas.contains("both") && !canvas.contains("Absent"));
    let xml = workspace.read_file("out/junit.xml");
    let junit = roxmltree::Document::parse(&xml).unwrap();
    let count_elements = |tag| junit.descendants().filter(|node| node.has_tag_name(tag)).count();
    assert_eq!(["testsuite", "testcase", "failure", "error"].map(count_elements), [7, 7, 4, 1]);
}

#[test]
fn nested_and_flat_moodle_downloads_fill_worksheet() {
    let (workspace, correct, faulty) = create_fixture();
    let header = "Kennzeichnung,Vollständiger Name,Status,Bewertung,Bestwertung,Änderbar";
    workspace.write_file("sheet.csv", format!("\u{feff}{header}\nTeilnehmer/in11,A B,Abgegeben,,\"100,00\",Ja\nTeilnehmer/in12,A B,Abgegeben,,\"100,00\",Ja\nTeilnehmer/in13,C,,\"5,00\",\"100,00\",Ja\n"));
    for names in [
        ["A B_11_assignsubmission_file_/search.py", "A B_12_assignsubmission_file/hw/search.py"],
        [
            "hw/A B_11_assignsubmission_file_search.py",
            "hw/A B_12_assignsubmission_file_search (1).py",
        ],
    ] {
        grade_download(
            &workspace,
            &[(names[0], correct.as_bytes()), (names[1], faulty.as_bytes())],
            "--worksheet sheet.csv",
        )
        .assert_exit_code(0);
        workspace.assert_grades(&[("A B (11)", "10"), ("A B (12)", "7.5 no-reopening")]);
        assert_eq!(
            workspace.read_file("out/moodle.csv"),
            workspace.read_file("sheet.csv").replacen(",,\"100", ",\"100,00\",\"100", 1).replacen(
                "Abgegeben,,",
                "Abgegeben,\"75,00\",",
                1
            )
        );
    }
    workspace
        .run_hstar("grade assignment.toml class.zip --roster sheet.csv --out out")
        .assert_exit_code(0);
    workspace.assert_grades(&[
        ("A B (11)", "10"),
        ("A B (12)", "7.5 no-reopening"),
        ("C (13)", "0 missing-file"),
    ]);
    workspace
        .run_hstar("grade assignment.toml class.zip --worksheet romania.csv")
        .assert_exit_code(2)
        .assert_output_contains(&["not a Moodle grading worksheet"]);
}

#[test]
fn gradescope_credits_each_partner() {
    let (workspace, correct, faulty) = create_fixture();
    let metadata = "---\nsubmission_1:\n  :submitters:\n  - :name: One\n    :sid: '007'\n  - :name: Two\n    :sid: 8\n  :created_at: 2027-01-04 19:59:00.861687000 Z\n\
        submission_2:\n  :submitters:\n  - :name: One\n    :sid: '9'\n  :created_at: 2027-01-04 12:01:00.000000000 -08:00\n  :results: !ruby/hash:Thing\n    score: 1.0\n";
    let files: &[(&str, &[u8])] = &[
        ("a_export/submission_metadata.yml", metadata.as_bytes()),
        ("a_export/submission_1/search.py", correct.as_bytes()),
        ("a_export/submission_2/search.py", faulty.as_bytes()),
        ("a_export/submission_3/search.py", correct.as_bytes()),
    ];
    grade_download(&workspace, files, "").assert_exit_code(0);
    workspace.assert_grades(&[
        ("One (007)", "10"),
        ("Two (8)", "10"),
        ("One (9)", "7.5 no-reopening"),
        ("submission_3", "10"),
    ]);
    assert_eq!(
        workspace
            .read_csv("out/grades.csv")
            .iter()
            .map(|row| row["late"].as_str())
            .collect::<Vec<_>>(),
        ["no", "yes", "no", ""]
    );
}

#[test]
fn manual_archive_with_gbk_names_and_corrupted_entry_is_graded() {
    let (workspace, correct, _) = create_fixture();
    let student_zip = build_zip(&[("hw\\search.py", correct.as_bytes())]);
    let mut class_zip = build_zip(&[
        ("20231234_NAME.zip", &student_zip),
        ("20231235_b.zip", &student_zip),
        ("c.rar", b"Rar!"),
        ("z/search.py", b"x = 1"),
    ]);
    while let Some(offset) = class_zip.windows(4).position(|window| window == b"NAME") {
        class_zip[offset..offset + 4].copy_from_slice(b"\xd5\xc5\xc8\xfd");
    }
    let last_entry_offset =
        class_zip.windows(11).position(|window| window == b"z/search.py").unwrap();
    class_zip[last_entry_offset + 12] ^= 0xff;
    workspace
        .write_file("class.zip", class_zip)
        .write_file("roster.txt", "学号\n20231234\n20231235\n20231236\n");
    workspace
        .run_hstar("grade assignment.toml class.zip --out out --roster roster.txt")
        .assert_exit_code(3);
    workspace.assert_grades(&[
        ("20231234_张三", "10"),
        ("20231235_b", "10"),
        ("20231236", ""),
        ("c", ""),
        ("z", ""),
    ]);
    assert_contains(&workspace.read_review_reason("z"), &["cannot be unpacked"]);
    assert_contains(&workspace.read_review_reason("c"), &["may be in: c.rar"]);
}

#[test]
fn gradescope_entry_without_id_or_directory_gets_row() {
    let (workspace, correct, _) = create_fixture();
    let metadata = "submission_1:\n  :submitters:\n  - :name: One\n    :email: a@x.edu\nsubmission_2:\n  :submitters:\n  - :name: One\n    :email: b@x.edu\n";
    grade_download(
        &workspace,
        &[
            ("submission_metadata.yml", metadata.as_bytes()),
            ("submission_1/search.py", correct.as_bytes()),
        ],
        "",
    )
    .assert_exit_code(3);
    workspace.assert_grades(&[("One (a@x.edu)", "10"), ("One (b@x.edu)", "")]);
}

#[test]
fn manual_archive_with_sections_tar_files_and_numbered_names_is_graded() {
    let (workspace, correct, faulty) = create_fixture();
    workspace.write_file("hw/search.py", &correct);
    assert!(
        std::process::Command::new("tar")
            .args(["czf", "hw.tgz", "hw"])
            .current_dir(workspace.resolve_path(""))
            .status()
            .unwrap()
            .success()
    );
    let tar = std::fs::read(workspace.resolve_path("hw.tgz")).unwrap();
    let correct = correct.as_bytes();
    let faulty = faulty.as_bytes();
    let files: &[(&str, &[u8])] = &[
        ("A/a.tar.gz", &tar),
        ("A/b/search.py", faulty),
        ("B/c/hw.tgz", &tar),
        ("B/d.tgz", &tar[..30]),
    ];
    grade_download(&workspace, files, "").assert_exit_code(3);
    workspace.assert_grades(&[("a", "10"), ("b", "7.5 no-reopening"), ("c", "10"), ("d", "")]);
    let versioned_paths =
        ["a/old/search.py", "a/new/search.py", "b/old/search.py", "b/new/search.py"];
    grade_download(&workspace, &versioned_paths.map(|name| (name, correct)), "")
        .assert_exit_code(0);
    workspace.assert_grades(&[("a", "10"), ("b", "10")]);
    grade_download(&workspace, &[("hw_2027_1_a.py", correct), ("hw_2027_1_b.py", faulty)], "")
        .assert_exit_code(0);
    workspace.assert_grades(&[("hw_2027_1_a", "10"), ("hw_2027_1_b", "7.5 no-reopening")]);
}

#[test]
fn group_grade_applies_only_to_members() {
    let (workspace, correct, faulty) = create_fixture();
    let correct = correct.as_bytes();
    let faulty = faulty.as_bytes();
    let header = "Identifier,Full name,Status,Group,Grade,Maximum grade,Grade can be changed";
    let rows = ["1,Ada,,1-11", "2,Bo,,Lab: Red", "3,Cy,,1-11", "4,Di,,11-1"]
        .map(|row| format!("Participant {row},,10.00,Yes\n"));
    workspace.write_file("sheet.csv", format!("{header}\n{}", rows.concat()));
    let files = [
        ("Lab Red_1_assignsubmission_file/search.py", correct),
        ("1-11_4_assignsubmission_file/search.py", faulty),
    ];
    grade_download(&workspace, &files, "--worksheet sheet.csv").assert_exit_code(0);
    let grades: Vec<String> =
        workspace.read_csv("out/moodle.csv").iter().map(|row| row["Grade"].clone()).collect();
    assert_eq!(grades, ["7.50", "10.00", "7.50", ""]);

    workspace
        .write_file("roster.csv", "Student,ID\n\"Ax, Ada\",11\n\"Bay, Bo\",12\n\"Cox, Cy\",13\n");
    let files = [("red_11_900_search.py", correct), ("blue_12_901_search.py", faulty)];
    grade_download(&workspace, &files, "--roster roster.csv")
        .assert_exit_code(0)
        .assert_output_contains(&["named after groups", "Cox, Cy (13)"]);
    assert!(!workspace.read_file("out/canvas.csv").contains("Cox"));
}

#[test]
fn anonymous_canvas_download_has_no_upload_file() {
    let (workspace, correct, faulty) = create_fixture();
    let files = [
        ("anon_aB3xQ_900_search-1.py", correct.as_bytes()),
        ("LATE_anon_12345_901_search.py", faulty.as_bytes()),
    ];
    grade_download(&workspace, &files, "")
        .assert_exit_code(0)
        .assert_output_contains(&["no canvas.csv"]);
    workspace.assert_grades(&[("anon (aB3xQ)", "10"), ("anon (12345)", "7.5 no-reopening")]);
    assert!(!workspace.resolve_path("out/canvas.csv").exists());
}

#[test]
fn worksheet_with_only_id_heading_recognized_is_valid_roster() {
    let (workspace, correct, _) = create_fixture();
    let rows = ["11,A B", "12,C D"].map(|row| format!("Teilnehmer/in{row},,,\"100,00\",Ja,-,-\n"));
    workspace.write_file(
        "sheet.csv",
        format!(
            "ID,Vollständiger Name,Status,Bewertung,Bestwertung,Änderbar,Abgabe,Geändert\n{}",
            rows.concat()
        ),
    );
    grade_download(
        &workspace,
        &[("A B_11_assignsubmission_file/search.py", correct.as_bytes())],
        "--roster sheet.csv",
    )
    .assert_exit_code(0);
    workspace.assert_grades(&[("A B (11)", "10"), ("C D (12)", "0 missing-file")]);
}

#[test]
fn deeply_nested_or_exponential_metadata_is_rejected() {
    let (workspace, correct, _) = create_fixture();
    let doubling_aliases: Vec<String> =
        (1..40).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}]", level - 1)).collect();
    for text in ["- ".repeat(100_000), format!("a0: &a0 [x]\n{}", doubling_aliases.join("\n"))] {
        let files = [
            ("submission_1/search.py", correct.as_bytes()),
            ("submission_metadata.yml", text.as_bytes()),
        ];
        grade_download(&workspace, &files, "")
            .assert_exit_code(2)
            .assert_output_contains(&["more than 64 levels deep"]);
    }
}

#[test]
fn gradebook_provides_names_and_is_validated_against_assignment() {
    let (workspace, correct, _) = create_fixture();
    let faulty = read_solution("astar", "no-reopening");
    let files = [
        ("hillhal_11_900_search.py", faulty.as_bytes()),
        ("baybo_12_901_search.py", correct.as_bytes()),
    ];
    let grade_with_gradebook = |column: &str, points: u8| {
        workspace.write_file("r.csv", format!("Student,ID,{column} (55)\n  Points Possible,,{points}.00\n\"Hill, Hal\",11,\n\"Bay, Bo\",12,\n"));
        grade_download(&workspace, &files, "--roster r.csv")
    };
    workspace.write_file("regrades.csv", "student,task,points\n\"Bay, Bo\",astar,9\n");
    grade_with_gradebook("HW 1", 25)
        .assert_output_contains(&["25 points in the gradebook and 10 here"]);
    grade_with_gradebook("Search", 10).assert_output_contains(&["no assignment `HW 1`", "Search"]);
    assert!(!grade_with_gradebook("HW 1", 10).stderr.contains("gradebook"));
    workspace.assert_grades(&[("hillhal (11)", "7.5 no-reopening"), ("baybo (12)", "9")]);
}
