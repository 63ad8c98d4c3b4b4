//! Matches submissions to the students on a roster, and adds the students who have none.

use hashbrown::HashSet;

use super::index::{Match, RosterIndex};
use super::parser::parse_entries;
use crate::error::Result;
use crate::grade::submission::lms_format::LmsFormat;
use crate::grade::submission::names::has_common_word;
use crate::grade::submission::roster_entry::RosterEntry;
use crate::grade::submission::student::{ReviewFlag, Student, SubmissionSource};
use crate::grade::submission::submission_set::SubmissionSet;
use crate::input::Source;
use crate::record::{MessageId, StudentIdentity, message};
use crate::text::format_list;

/// The students who should have submitted.
pub struct Roster<'a> {
    pub source: &'a Source,
    entries: Vec<RosterEntry>,
    /// If false, an entry could also be a title or a header in an unknown language.
    has_header: bool,
    index: RosterIndex,
}

/// The result of matching the submissions of a class against a roster.
struct RosterMatches {
    /// For each entry, the indexes of the submissions that have the student's name or id.
    submissions: Vec<Vec<usize>>,
    /// For each entry, whether the student's group has a submission.
    has_group_submission: Vec<bool>,
    /// The submissions and files that could belong to a student who has no matched submission.
    unresolved: Vec<String>,
    /// The number of submissions with a student's id but another name, which indicates group submissions.
    renamed_count: usize,
}

/// The character classes in a line. A title or a header differs in them from the data rows.
#[derive(PartialEq, Eq, Hash)]
struct CharacterClasses {
    has_digit: bool,
    has_at_sign: bool,
    /// Whether the line has a space and no separator.
    has_space: bool,
}

fn classify_characters(line: &str) -> CharacterClasses {
    CharacterClasses {
        has_digit: line.contains(char::is_numeric),
        has_at_sign: line.contains('@'),
        has_space: !line.contains([',', ';', '\t', '|']) && line.contains(' '),
    }
}

impl<'a> Roster<'a> {
    /// Parses the roster in `source`, which may be an export of one of `lms_formats`.
    pub fn from_source(source: &'a Source, lms_formats: &[&dyn LmsFormat]) -> Result<Self> {
        let (entries, has_header) = parse_entries(source, lms_formats)?;
        Ok(Self { source, index: RosterIndex::new(&entries), entries, has_header })
    }

    /// Returns true if `name`, that of a directory or file, identifies a student.
    pub fn has_student(&self, name: &str) -> bool {
        matches!(self.index.find_by_name(name), Match::Unique(_))
    }

    /// Matches each student of `submission_set` to an entry, and flags those with no entry or a shared one.
    fn match_submissions(&self, submission_set: &mut SubmissionSet) -> RosterMatches {
        let mut roster_matches = RosterMatches {
            submissions: vec![Vec::new(); self.entries.len()],
            has_group_submission: vec![false; self.entries.len()],
            unresolved: std::mem::take(&mut submission_set.unmatched_names),
            renamed_count: 0,
        };
        // The ids of a download and of a roster can be unrelated numbers.
        let has_same_ids = submission_set.students.iter().any(|Student { identity, .. }| {
            self.index.find_by_primary_id(&identity.id).is_some_and(|entry_index| {
                !identity.name.is_empty()
                    && has_common_word(&identity.name, &self.entries[entry_index].identity.name)
            })
        });
        for (student_index, student) in submission_set.students.iter_mut().enumerate() {
            let StudentIdentity { id, name, .. } = &student.identity;
            let members = self.index.list_group_members(name);
            if !members.is_empty() {
                for &entry_index in members {
                    roster_matches.has_group_submission[entry_index] = true;
                }
                continue;
            }
            let (by_id, by_name) = self.index.find_student(student);
            let has_comparable_id = has_same_ids && !id.is_empty() && !id.contains('@');
            let entry_index = match (by_id, by_name) {
                (Match::Unique(first), Match::Unique(second))
                    if first != second
                        && !has_common_word(name, &self.entries[first].identity.name) =>
                {
                    None
                }
                (Match::None, Match::Unique(entry_index))
                    if has_comparable_id && !self.entries[entry_index].identity.id.is_empty() =>
                {
                    None
                }
                (Match::Unique(entry_index), _) | (_, Match::Unique(entry_index)) => {
                    Some(entry_index)
                }
                _ => None,
            };
            let Some(entry_index) = entry_index else {
                let is_not_enrolled =
                    has_comparable_id && (by_id, by_name) == (Match::None, Match::None);
                if !is_not_enrolled {
                    roster_matches.unresolved.push(student.name.clone());
                }
                student.review_flags.push(ReviewFlag::Warn(message!(MessageId::FlagUnlisted)));
                continue;
            };
            let roster_identity = &self.entries[entry_index].identity;
            if submission_set.lms.is_some()
                && by_name != Match::Unique(entry_index)
                && !name.is_empty()
                && roster_identity.name.contains([' ', ','])
                && !has_common_word(name, &roster_identity.name)
            {
                roster_matches.renamed_count += 1;
                roster_matches.unresolved.push(student.name.clone());
            }
            roster_matches.submissions[entry_index].push(student_index);
            student.identity.section.clone_from(&roster_identity.section);
            student.aliases.push(roster_identity.name.clone());
            student.aliases.extend(self.entries[entry_index].identifiers.iter().cloned());
        }
        for duplicates in roster_matches.submissions.iter().filter(|indexes| indexes.len() > 1) {
            for &index in duplicates {
                submission_set.students[index]
                    .review_flags
                    .push(ReviewFlag::Withhold(message!(MessageId::FlagSameStudent)));
                roster_matches.unresolved.push(submission_set.students[index].name.clone());
            }
        }
        roster_matches
    }

    /// Returns a student for each entry without a submission. The grade is withheld unless the absence is certain.
    fn list_absent_students(
        &self,
        roster_matches: &RosterMatches,
        notes: &mut Vec<String>,
    ) -> Vec<Student> {
        let is_present = |index: usize| {
            !roster_matches.submissions[index].is_empty()
                || roster_matches.has_group_submission[index]
        };
        let iter_present =
            || self.entries.iter().enumerate().filter(|(index, _)| is_present(*index));
        let character_classes: HashSet<_> =
            iter_present().map(|(_, entry)| classify_characters(&entry.line)).collect();
        let statuses: HashSet<&str> =
            iter_present().map(|(_, entry)| entry.status.as_str()).collect();
        let first_present_index = iter_present().next().map_or(0, |(index, _)| index);
        let mut students = Vec::new();
        let mut is_first_row = first_present_index > 0;
        for (index, entry) in
            self.entries.iter().enumerate().filter(|(index, _)| !is_present(*index))
        {
            let is_outlier =
                !self.has_header && !character_classes.contains(&classify_characters(&entry.line));
            if is_outlier && index < first_present_index {
                notes.push(format!(
                    "the line `{}` of the roster was read as a title or a header",
                    entry.line
                ));
                is_first_row = false;
                continue;
            }
            let may_be_header = std::mem::take(&mut is_first_row)
                && !self.has_header
                && !entry.line.contains(char::is_numeric);
            let reason = if is_outlier || may_be_header {
                Some(message!(MessageId::FlagMaybeHeader))
            } else if !entry.status.is_empty() && statuses.contains(entry.status.as_str()) {
                Some(message!(MessageId::FlagNotDownloaded, status = entry.status))
            } else {
                (!roster_matches.unresolved.is_empty())
                    .then(|| message!(MessageId::FlagMaybeSubmitted))
            };
            students.push(Student {
                aliases: entry.identifiers.clone(),
                review_flags: reason.map(ReviewFlag::Withhold).into_iter().collect(),
                ..Student::new(entry.identity.clone(), SubmissionSource::Missing)
            });
        }
        students
    }

    /// Adds the students without a submission to `submission_set`, and flags submissions whose owner is uncertain.
    /// Returns `Err` if no submission matches the roster.
    pub fn merge_into(&self, submission_set: &mut SubmissionSet) -> Result<()> {
        let roster_matches = self.match_submissions(submission_set);
        if roster_matches.submissions.iter().all(Vec::is_empty)
            && !roster_matches.has_group_submission.contains(&true)
        {
            let names = format_list(submission_set.students.iter().map(|student| &student.name));
            return Err(self
                .source
                .make_error(format!("no submission matches a student on this roster; the submissions are: {names}"))
                .with_help("give a roster with a column of the names, ids or logins by which the submissions are named, or omit `--roster`"));
        }
        let absent_students = self.list_absent_students(&roster_matches, &mut submission_set.notes);
        submission_set.is_single_submission = false;
        if absent_students.is_empty() {
            return Ok(());
        }
        if submission_set.lms.is_some_and(LmsFormat::has_group_grades)
            && 2 * roster_matches.renamed_count > submission_set.students.len()
        {
            let names = format_list(absent_students.iter().map(|student| &student.name));
            submission_set.notes.push(format!("the submissions are named after groups, so these students without a submission get no row: {names}"));
            return Ok(());
        }
        if !roster_matches.unresolved.is_empty() {
            submission_set.notes.push(format!(
                "the grades of students without a submission are withheld, because one of these could be theirs; rename or remove each, and grade again: {}",
                format_list(&roster_matches.unresolved)
            ));
        }
        submission_set.students.extend(absent_students);
        Ok(())
    }
}
