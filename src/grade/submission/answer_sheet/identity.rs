//! Decides which student a row of an answer sheet belongs to.

use hashbrown::HashSet;

use crate::grade::submission::headings::{Columns, Field};
use crate::grade::submission::names::{is_number, normalize_student_name, split_words};
use crate::input::Row;
use crate::text::normalize_name;

/// The headings that are preferred to all others, the most discriminating first.
const PREFERRED_HEADINGS: [&str; 10] = [
    "student",
    "studentid",
    "studentnumber",
    "学号",
    "sisuserid",
    "username",
    "login",
    "email",
    "emailaddress",
    "id",
];

/// One way in which the sheet identifies students.
struct Candidate {
    /// The columns whose cells are joined.
    columns: Vec<usize>,
    /// Whether the columns contain names, which a student may spell in several ways.
    is_name: bool,
}

/// The columns that identify students, the preferred first.
pub struct IdentityColumns(Vec<Candidate>);

/// A row's value for each of the [`IdentityColumns`]. A placeholder is empty.
pub type Identity = Vec<String>;

/// Returns true if `cell` is a value that a form writes for an unknown respondent.
fn is_placeholder(cell: &str) -> bool {
    const PLACEHOLDERS: &str = "anonymous anonym anonyme anonimo anoniem anonymoususer anonymousrespondent 匿名 匿名用户 unknown null";
    let word = split_words(cell).concat();
    word.is_empty()
        || cell.eq_ignore_ascii_case("n/a")
        || PLACEHOLDERS.split(' ').any(|placeholder| placeholder == word)
}

impl Candidate {
    /// Returns the joined cells of `row` in these columns, without placeholders.
    fn read_value(&self, row: &Row) -> String {
        let cells = self.columns.iter().map(|&column| row.get_cell(column));
        cells.filter(|cell| !is_placeholder(cell)).collect::<Vec<_>>().join(" ")
    }

    /// Returns true if the values `first` and `second` may identify one student.
    fn is_same_student(&self, first: &str, second: &str) -> bool {
        if !self.is_name {
            return normalize_student_name(first) == normalize_student_name(second);
        }
        // `Ann` and `Lee, Ann` may be one student; `Ann Lee` and `Ann Ray` are two.
        let [first, second] = [first, second].map(split_words);
        first.iter().all(|word| second.contains(word))
            || second.iter().all(|word| first.contains(word))
    }

    fn count_distinct_values(&self, rows: &[Row]) -> usize {
        let values = rows.iter().map(|row| normalize_student_name(&self.read_value(row)));
        values.filter(|value| !value.is_empty()).collect::<HashSet<_>>().len()
    }
}

impl IdentityColumns {
    /// Finds the columns of `header` that identify students: `configured`, or those with a known heading.
    /// `is_answer` returns true for the heading of a task.
    pub fn from_header(
        header: &Row,
        configured: Option<&str>,
        is_answer: impl Fn(&str) -> bool,
    ) -> Self {
        if let Some(heading) = configured {
            let candidate = header
                .find_column(&[heading])
                .map(|column| Candidate { columns: vec![column], is_name: false });
            return Self(candidate.into_iter().collect());
        }
        let headings: Vec<String> = header
            .cells
            .iter()
            .map(|cell| if is_answer(cell) { String::new() } else { cell.clone() })
            .collect();
        let columns = Columns::from_header(&headings);
        let name_columns = columns.list_name_columns();
        let mut candidates: Vec<Candidate> = [Field::Id, Field::Login, Field::Email]
            .into_iter()
            .flat_map(|field| columns.list_columns(field))
            .map(|column| Candidate { columns: vec![column], is_name: false })
            .collect();
        let mut other_names = columns.list_columns(Field::Name);
        other_names.retain(|column| !name_columns.contains(column));
        let names =
            [name_columns].into_iter().chain(other_names.into_iter().map(|column| vec![column]));
        candidates.extend(
            names
                .filter(|columns| !columns.is_empty())
                .map(|columns| Candidate { columns, is_name: true }),
        );
        candidates.sort_by_key(|candidate| {
            let heading = normalize_name(header.get_cell(candidate.columns[0]));
            PREFERRED_HEADINGS
                .iter()
                .position(|preferred| *preferred == heading)
                .unwrap_or(usize::MAX)
        });
        Self(candidates)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, column: usize) -> bool {
        self.0.iter().any(|candidate| candidate.columns.contains(&column))
    }

    /// Drops the columns that do not distinguish the students in `rows`: a form's response number, and a constant.
    pub fn drop_uninformative_columns(&mut self, header: &Row, rows: &[Row]) {
        let has_placeholder = |candidate: &Candidate| {
            let mut cells = rows.iter().map(|row| row.get_cell(candidate.columns[0]));
            cells.any(|cell| cell.contains(char::is_alphabetic) && is_placeholder(cell))
        };
        let is_form = header.find_column(&["starttime", "completiontime"]).is_some()
            || self.0.iter().any(has_placeholder);
        let is_response_number = |candidate: &Candidate| {
            let column = candidate.columns[0];
            normalize_name(header.get_cell(column)) == "id"
                && rows
                    .iter()
                    .all(|row| is_number(row.get_cell(column)) && row.get_cell(column).len() < 6)
        };
        let has_account =
            self.0.first().is_some_and(|first| !first.is_name && !is_response_number(first));
        if (is_form || has_account) && self.0.len() > 1 {
            self.0.retain(|candidate| !is_response_number(candidate));
        }
        // A student who submits a form twice may spell their name in two ways.
        let has_several_students = self.0.iter().any(|candidate| {
            let values: Vec<String> = rows
                .iter()
                .map(|row| candidate.read_value(row))
                .filter(|value| !value.is_empty())
                .collect();
            values.iter().any(|value| !candidate.is_same_student(value, &values[0]))
        });
        if has_several_students {
            self.0.retain(|candidate| {
                candidate.count_distinct_values(rows) > 1
                    || rows.iter().any(|row| candidate.read_value(row).is_empty())
            });
        }
    }

    pub fn read_identity(&self, row: &Row) -> Identity {
        self.0.iter().map(|candidate| candidate.read_value(row)).collect()
    }

    /// Returns true if some column shows that `first` and `second` are different students.
    pub fn are_different(&self, first: &Identity, second: &Identity) -> bool {
        let mut values = self.0.iter().zip(first.iter().zip(second));
        values.any(|(candidate, (first, second))| {
            !first.is_empty() && !second.is_empty() && !candidate.is_same_student(first, second)
        })
    }
}
