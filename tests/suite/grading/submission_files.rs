//! Variants of file names, archive formats and encodings in submissions.

use std::io::Write;

use super::{ASTAR_STUB, ASTAR_TASK, build_zip, copy_regression_inputs, read_solution};
use crate::harness::{TestWorkspace, assert_contains};

const STARTER: &[u8] = ASTAR_STUB.as_bytes();

fn write_class(files: &[(&str, &[u8])]) -> TestWorkspace {
    let workspace = TestWorkspace::new();
    for (name, bytes) in files {
        workspace.write_file(&format!("class/{name}"), bytes);
    }
    workspace
}

fn encode_utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn build_tar(name: &str, contents: &[u8]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    let mut header = tar::Header::new_gnu();
    header.set_size(contents.len() as u64);
    builder.append_data(&mut header, name, contents).unwrap();
    builder.into_inner().unwrap()
}

#[test]
fn unambiguous_submissions_are_graded() {
    let workspace = copy_regression_inputs();
    workspace.run_hstar("grade assignment.toml canvas-ninth-upload --out out").assert_exit_code(0);
    workspace
        .assert_grades(&[("studentone (101)", "10"), ("studenttwo (102)", "7.5 no-reopening")]);
    std::fs::remove_dir_all(workspace.resolve_path("out")).unwrap();
    workspace.run_hstar("grade assignment.toml clear-intent --out out");
    for student in ["control", "lzma", "bzip2", "gzipped-tar", "utf-16", "relative-import"] {
        assert_eq!(
            (&*workspace.read_grades()[student].0, &*workspace.read_review_reason(student)),
            ("10", ""),
            "{student}"
        );
    }
    assert_eq!(workspace.read_grades()["faulty-control"].0, "7.5");
}

#[test]
fn ambiguous_submissions_are_graded_or_withheld() {
    let workspace = copy_regression_inputs();
    workspace.run_hstar("grade assignment.toml unclear-intent --out out").assert_exit_code(3);
    assert_eq!(
        [&workspace.read_grades()["file-name"].0, &workspace.read_grades()["gbk"].0],
        ["10", "10"]
    );
    assert_contains(&workspace.read_review_reason("file-name"), &["astar.py was run"]);
    workspace.assert_all_withheld(&[
        ("function-name", "Unused definitions: astar"),
        ("starter-and-copy", "search_zhang.py"),
        ("starter-and-notebook", "search.ipynb"),
        ("two-versions", "search_final.py"),
    ]);
}

#[test]
fn archives_are_recognized_by_their_contents() {
    let correct = read_solution("astar", "correct");
    let zip = build_zip(&[("hw/search.py", correct.as_bytes())]);
    let tar = build_tar("search.py", correct.as_bytes());
    let mut bzip2 = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    bzip2.write_all(&tar).unwrap();
    let mut xz =
        lzma_rust2::XzWriter::new(Vec::new(), lzma_rust2::XzOptions::with_preset(1)).unwrap();
    xz.write_all(&tar).unwrap();
    let workspace = write_class(&[
        ("bzip2.tar.bz2", &bzip2.finish().unwrap()),
        ("xz.tar.xz", &xz.finish().unwrap()),
        ("bare", &zip),
        ("rar.rar", &zip),
        ("inner/search.py", &zip),
        ("nested.zip", &build_zip(&[("hw.dat", &tar)])),
        ("text.zip", correct.as_bytes()),
    ]);
    workspace.run_grade(ASTAR_TASK).assert_exit_code(0);
    workspace.assert_grades(
        &["bzip2", "xz", "bare", "rar", "inner", "nested", "text"].map(|student| (student, "10")),
    );
}

#[test]
fn class_archive_may_have_any_supported_format() {
    let workspace = copy_regression_inputs();
    let correct = read_solution("astar", "correct");
    let mut writer = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let mut builder = tar::Builder::new(Vec::new());
    builder.append_dir_all("hw", workspace.resolve_path("logins")).unwrap();
    for (name, method) in [
        ("a/search.py", zip::CompressionMethod::Bzip2),
        ("b/search.py", zip::CompressionMethod::Xz),
        ("c/venv/search.py", zip::CompressionMethod::Stored),
    ] {
        writer
            .start_file(name, zip::write::SimpleFileOptions::default().compression_method(method))
            .unwrap();
        writer.write_all(correct.as_bytes()).unwrap();
    }
    workspace
        .write_file("class.tar", builder.into_inner().unwrap())
        .write_file("download", writer.finish().unwrap().into_inner());
    workspace.run_hstar("grade assignment.toml class.tar --out out").assert_exit_code(0);
    workspace.assert_grades(&[("login1", "10"), ("login2", "7.5 no-reopening")]);
    workspace.run_hstar("grade assignment.toml download --out other").assert_exit_code(3);
    let scores: Vec<String> =
        workspace.read_csv("other/grades.csv").iter().map(|row| row["score"].clone()).collect();
    assert_eq!(scores, ["10", "10", ""]);
    workspace
        .run_hstar("grade assignment.toml clear-intent/lzma.zip")
        .assert_exit_code(0)
        .assert_output_contains(&["10 / 10"]);
}

#[test]
fn missing_file_is_penalized_only_without_candidates() {
    let correct = read_solution("astar", "correct");
    let faulty = read_solution("astar", "no-reopening");
    let mut encrypted = build_zip(&[("search.py", correct.as_bytes())]);
    let central_header = encrypted.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
    encrypted[6] |= 1;
    encrypted[central_header + 8] |= 1;
    let workspace = write_class(&[
        ("notes/notes.txt", b"I ran out of time."),
        ("notes/maze.txt", b"S.G"),
        ("notes/.DS_Store", b"\0"),
        ("text/search.txt", correct.as_bytes()),
        ("bare/search", correct.as_bytes()),
        ("copy/Copy of search.py", correct.as_bytes()),
        ("faulty/astar.py", faulty.as_bytes()),
        ("both/astar.py", correct.as_bytes()),
        ("both/main.py", faulty.as_bytes()),
        ("pdf/search.py.pdf", b"%PDF-1.7"),
        ("word/hw1.docx", &build_zip(&[("word/document.xml", b"")])),
        ("link/readme.txt", b"https://example.org/hw1"),
        ("java/Search.java", b"class Search {}"),
        ("pycharm/venv/search.py", correct.as_bytes()),
        ("encrypted.zip", &encrypted),
    ]);
    workspace.run_grade(ASTAR_TASK).assert_exit_code(3);
    assert_eq!(workspace.read_grades()["notes"], ("0".to_owned(), vec!["missing-file".to_owned()]));
    for student in ["text", "bare", "copy"] {
        assert_eq!(workspace.read_grades()[student].0, "10", "{student}");
    }
    workspace.assert_all_withheld(&[
        ("faulty", "astar.py"),
        ("both", "astar.py, main.py"),
        ("pdf", "search.py.pdf"),
        ("word", "hw1.docx"),
        ("link", "readme.txt"),
        ("java", "Search.java"),
        ("pycharm", "venv"),
        ("encrypted", "could not open"),
    ]);
}

#[test]
fn other_file_versions_withhold_grade_only_if_points_are_lost() {
    let correct = read_solution("astar", "correct");
    let faulty = read_solution("astar", "no-reopening");
    let correct = correct.as_bytes();
    let faulty = faulty.as_bytes();
    let workspace = write_class(&[
        ("starter/search.py", STARTER),
        ("starter/test_search.py", b"from search import astar_search"),
        ("report/search.py", b"("),
        ("report/report.pdf", b"%PDF"),
        ("backup/search.py", faulty),
        ("backup/old/search.py", correct),
        ("kept-starter/search.py", faulty),
        ("kept-starter/handout/search.py", STARTER),
        ("correct/search.py", correct),
        ("correct/search_v2.py", faulty),
        ("subdirectory/search.py", STARTER),
        ("subdirectory/mine/search.py", correct),
        ("archive/search.py", STARTER),
        ("archive/hw.zip", &build_zip(&[("search.py", correct)])),
        ("rar/search.py", STARTER),
        ("rar/hw.rar", b"Rar!"),
        ("renamed/search.py", STARTER),
        ("renamed/hw1.py", b"def a_star(): return 1"),
    ]);
    workspace.run_grade(ASTAR_TASK).assert_exit_code(3);
    workspace.assert_grades(&[
        ("starter", "0 not-implemented"),
        ("report", "0 syntax-error"),
        ("backup", "7.5 no-reopening"),
        ("kept-starter", "7.5 no-reopening"),
        ("correct", "10"),
        ("subdirectory", ""),
        ("archive", ""),
        ("rar", ""),
        ("renamed", ""),
    ]);
    for (student, file) in
        [("backup", "old/search.py"), ("correct", "search_v2.py"), ("renamed", "hw1.py")]
    {
        assert_contains(&workspace.read_review_reason(student), &[file]);
    }
}

#[test]
fn one_of_two_required_files_may_be_missing() {
    let correct = read_solution("astar", "correct");
    let workspace = write_class(&[
        ("omitted/search.py", correct.as_bytes()),
        ("renamed/search_mine.py", correct.as_bytes()),
        (
            "renamed/agent.py",
            b"import search\ndef run(*arguments):\n    return search.astar_search(*arguments)",
        ),
    ]);
    let second_task = ASTAR_TASK
        .replace("name = 'astar'", "name = 'agent'")
        .replace("search.py:astar_search", "agent.py:run");
    workspace.run_grade(&format!("{ASTAR_TASK}{second_task}")).assert_exit_code(3);
    workspace.assert_grades(&[("omitted", "10 missing-file"), ("renamed", "")]);
}

#[test]
fn python_source_in_other_encodings_is_decoded_or_withheld() {
    let correct = read_solution("astar", "correct");
    let faulty = read_solution("astar", "no-reopening");
    let utf32: Vec<u8> =
        format!("\u{feff}{correct}").chars().flat_map(|c| u32::from(c).to_le_bytes()).collect();
    let workspace = write_class(&[
        ("helper/search.py", b"from helper import astar_search"),
        ("helper/helper.py", &encode_utf16(&correct)),
        ("loose.py", &encode_utf16(&format!("# coding: utf-16\n{faulty}"))),
        ("latin/search.py", &[b"# caf\xe9\n", correct.as_bytes()].concat()),
        ("declared/search.py", &[b"# coding: gbk\n# \xd5\xc5\n", faulty.as_bytes()].concat()),
        ("identifier/search.py", &[b"\xd5\xc5 = 1\n", correct.as_bytes()].concat()),
        ("utf-32/search.py", &utf32),
        ("no-bom/search.py", b"from helper import astar_search"),
        ("no-bom/helper.py", &encode_utf16(&correct)[2..]),
    ]);
    workspace.run_grade(ASTAR_TASK).assert_exit_code(3);
    for (student, score) in
        [("helper", "10"), ("loose", "7.5"), ("latin", "10"), ("declared", "7.5")]
    {
        assert_eq!(workspace.read_grades()[student].0, score, "{student}");
    }
    workspace.assert_all_withheld(&[
        ("identifier", "not UTF-8"),
        ("utf-32", "not UTF-8"),
        ("no-bom", "helper.py is not UTF-8"),
    ]);
}

#[cfg(target_os = "linux")]
#[test]
fn java_submissions_in_other_encodings_are_graded_and_other_languages_withheld() {
    let workspace = copy_regression_inputs();
    let correct = workspace.read_file("java/submissions/control/Search.java");
    workspace
        .write_file("java/submissions/utf-16/Search.java", encode_utf16(&correct))
        .write_file(
            "java/submissions/latin/Search.java",
            [b"// caf\xe9\n", correct.as_bytes()].concat(),
        )
        .write_file(
            "java/submissions/main/Main.java",
            correct.replace("class Search", "class Main"),
        );
    workspace
        .run_hstar("grade java/assignment.toml java/submissions --out out")
        .assert_exit_code(3);
    workspace.assert_grades(&[
        ("control", "10"),
        ("utf-16", "10"),
        ("latin", "10"),
        ("python", ""),
        ("main", ""),
    ]);
    assert_contains(&workspace.read_review_reason("python"), &["search.py"]);
}
