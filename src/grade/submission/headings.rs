//! The column headings that identify a student in rosters and answer sheets.

use crate::grade::submission::names::split_words;

/// The meaning of a column.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Name,
    GivenName,
    FamilyName,
    /// The id in the LMS that exported the file, or a student number.
    Id,
    Login,
    Email,
    Section,
    Group,
    Status,
}

/// Each field's headings in order of preference, in lowercase and without accents, spaces or punctuation.
const HEADINGS: [(Field, &str); 9] = [
    (
        Field::Name,
        "student fullname name studentname yourname students names participant vollstandigername teilnehmer studierende nomcomplet etudiant nombrecompleto estudiante alumno nomecompleto aluno naam 姓名 学生 氏名 фио",
    ),
    (
        Field::GivenName,
        "firstname givenname forename first vorname prenom nombre nome voornaam 名 имя",
    ),
    (
        Field::FamilyName,
        "lastname surname familyname last nachname familienname nom nomdefamille apellido apellidos cognome sobrenome achternaam 姓 фамилия",
    ),
    (
        Field::Id,
        "id identifier sid studentid studentnumber idnumber orgdefinedid sisuserid userid rollno matrikelnummer matrikelnr numeroetudiant matricula matricola matricule 学号 學號 学籍番号",
    ),
    (
        Field::Login,
        "username login sisloginid loginid netid user benutzername anmeldename identifiant nomdutilisateur usuario nombredeusuario gebruikersnaam 用户名 логин",
    ),
    (
        Field::Email,
        "email emailaddress mail emailadresse adressedecourriel courriel correo correoelectronico 邮箱 电子邮件",
    ),
    (Field::Section, "section sections class 班级"),
    (Field::Group, "group groupname team gruppe groupe grupo gruppo groep 小组"),
    (Field::Status, "status statut estado stato 状态 статус"),
];

impl Field {
    /// Returns the field that `heading` names, and the rank of `heading` among the headings of that field.
    pub fn parse(heading: &str) -> Option<(Self, usize)> {
        let heading = split_words(heading).concat();
        HEADINGS.iter().find_map(|(field, headings)| {
            Some((*field, headings.split(' ').position(|known_heading| known_heading == heading)?))
        })
    }

    /// Returns true if a value of this field identifies a single student.
    pub fn is_student_identifier(self) -> bool {
        !matches!(self, Self::Section | Self::Group | Self::Status)
    }
}

/// The fields of a header, by column.
pub struct Columns(Vec<Option<(Field, usize)>>);

impl Columns {
    pub fn from_header(header: &[String]) -> Self {
        Self(header.iter().map(|heading| Field::parse(heading)).collect())
    }

    pub fn get_field(&self, column: usize) -> Option<Field> {
        Some((*self.0.get(column)?)?.0)
    }

    /// Returns the indexes of the columns of `field`, in order of heading preference.
    pub fn list_columns(&self, field: Field) -> Vec<usize> {
        let mut columns: Vec<usize> =
            (0..self.0.len()).filter(|&column| self.get_field(column) == Some(field)).collect();
        columns.sort_by_key(|&column| self.0[column].map(|(_, rank)| rank));
        columns
    }

    /// Returns the index of the column of `field` with the most preferred heading.
    pub fn find_column(&self, field: Field) -> Option<usize> {
        self.list_columns(field).first().copied()
    }

    /// Returns the indexes of the columns whose joined cells form a student's name.
    pub fn list_name_columns(&self) -> Vec<usize> {
        match [Field::Name, Field::GivenName, Field::FamilyName]
            .map(|field| self.find_column(field))
        {
            // If only one of the given and the family name has a column, `Name` is the other one.
            [_, Some(given_name), Some(family_name)]
            | [Some(family_name), Some(given_name), None]
            | [Some(given_name), None, Some(family_name)] => {
                vec![given_name, family_name]
            }
            columns => columns.into_iter().flatten().collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_joined_from_their_parts() {
        let list_columns = |header: &str| {
            Columns::from_header(&header.split(',').map(str::to_owned).collect::<Vec<_>>())
                .list_name_columns()
        };
        assert_eq!(list_columns("ID,Name,Full name"), [2]);
        assert_eq!(list_columns("Nom,Prénom"), [1, 0]);
        assert_eq!(list_columns("Name,Vorname"), [1, 0]);
        assert_eq!(list_columns("Name,Surname"), [0, 1]);
    }
}
