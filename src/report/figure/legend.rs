//! The legend entries of figures: their styles and their descriptions.

use maud::{Html, html};

use super::colours::{HATCH_COLOUR, get_accuracy_colour, get_terrain_colour};
use super::svg::{draw_arrowhead, draw_letter, draw_target};
use crate::record::{AccuracyLevel, Language, MessageId, message};
use crate::report::messages::render_message;

/// A kind of figure element. The variants are in the order of the legend.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum LegendEntry {
    /// A letter on a state: its sort index, and the letter.
    Marker(Option<usize>, char),
    Target,
    #[default]
    Path,
    ExpectedPath,
    IdenticalPaths,
    StudentPath,
    Expanded,
    /// An expanded cell on a grid whose cells are large enough for a dot.
    ExpandedWithDot,
    Frontier,
    Current,
    MovedTile,
    /// A terrain type: its cost rank, scaled to the range 0 to 7, and its cost.
    Terrain(usize, String),
    Accuracy(AccuracyLevel),
    InadmissibleState,
    InconsistentEdge,
    FirstWitness,
}

/// The distinct entries of a figure, in display order.
pub type Legend = std::collections::BTreeSet<LegendEntry>;

impl LegendEntry {
    /// Returns the entry for the marker `letter`.
    pub(super) fn from_letter(letter: char) -> Self {
        const DISPLAY_ORDER: &str = "SPXY+G";
        Self::Marker(DISPLAY_ORDER.find(letter), letter)
    }

    /// Returns the CSS class of the shapes that this entry describes.
    pub(super) fn get_css_class(&self) -> &'static str {
        match self {
            Self::Frontier => "in-frontier",
            Self::Current => "current",
            Self::MovedTile => "moved-tile",
            Self::InadmissibleState => "inadmissible",
            Self::StudentPath => "student-path",
            Self::Path | Self::ExpectedPath | Self::IdenticalPaths => "path",
            Self::InconsistentEdge => "inconsistent-edge",
            _ => "expanded",
        }
    }

    /// Returns the text of this entry in `language`.
    pub fn format_description(&self, language: Language) -> String {
        let id = match self {
            Self::Marker(_, 'S') => MessageId::LegendStart,
            Self::Marker(_, 'G') => MessageId::LegendGoal,
            Self::Marker(_, 'P') => MessageId::LegendPacman,
            Self::Marker(_, 'Y') => MessageId::LegendSuccessor,
            Self::Marker(_, '+') => MessageId::LegendMove,
            Self::Marker(..) => MessageId::LegendState,
            Self::Target => MessageId::LegendTarget,
            Self::Path => MessageId::LegendPath,
            Self::ExpectedPath => MessageId::LegendExpectedPath,
            Self::IdenticalPaths => MessageId::LegendBothPaths,
            Self::StudentPath => MessageId::LegendActualPath,
            Self::Expanded | Self::ExpandedWithDot => MessageId::LegendExpanded,
            Self::Frontier => MessageId::LegendFrontier,
            Self::Current => MessageId::LegendCurrent,
            Self::MovedTile => MessageId::LegendMoved,
            Self::InconsistentEdge => MessageId::LegendInconsistentEdge,
            Self::FirstWitness => MessageId::LegendNearest,
            Self::InadmissibleState | Self::Accuracy(AccuracyLevel::Inadmissible) => {
                MessageId::LegendInadmissible
            }
            Self::Accuracy(AccuracyLevel::NoPath) => MessageId::LegendNoPath,
            Self::Accuracy(AccuracyLevel::Exact) => MessageId::LegendExact,
            Self::Accuracy(AccuracyLevel::AtLeast90) => return "h ≥ 90% of h*".to_owned(),
            Self::Accuracy(AccuracyLevel::AtLeast75) => return "≥ 75%".to_owned(),
            Self::Accuracy(AccuracyLevel::AtLeast50) => return "≥ 50%".to_owned(),
            Self::Accuracy(AccuracyLevel::AtLeast25) => return "≥ 25%".to_owned(),
            Self::Accuracy(AccuracyLevel::Below25) => return "< 25%".to_owned(),
            Self::Terrain(_, cost) => {
                return render_message(language, &message!(MessageId::LegendTerrain, cost = cost));
            }
        };
        render_message(language, &message!(id))
    }

    /// Draws a sample of this entry in a box of 28 by 20 pixels.
    pub fn draw_sample(&self) -> Html {
        let draw_swatch = |colour: &str| {
            html! { rect x="4" y="2" width="20" height="16" fill=(colour) stroke="#6b727c" {} }
        };
        html! {
            @match self {
                Self::Marker(_, letter) => (draw_letter([14.0, 10.0], 9.0, *letter)),
                Self::Target => (draw_target([14.0, 10.0], 6.0)),
                Self::ExpandedWithDot => { (draw_swatch("#aad9f4")) circle cx="14" cy="10" r="2.5" fill="#00507d" {} },
                Self::FirstWitness => circle.witness-ring cx="14" cy="10" r="7" {},
                Self::Path | Self::ExpectedPath | Self::IdenticalPaths | Self::StudentPath => {
                    path class=(self.get_css_class()) d="M0 10h28" {}
                },
                Self::InconsistentEdge => {
                    path.inconsistent-edge d="M2 10h18" {}
                    (draw_arrowhead([0.0, 10.0], [27.0, 10.0], 10.0, "inconsistent-edge-head"))
                },
                Self::Terrain(rank, _) => (draw_swatch(get_terrain_colour(*rank))),
                Self::Accuracy(level) => {
                    (draw_swatch(get_accuracy_colour(*level)))
                    @if *level == AccuracyLevel::Inadmissible {
                        path d="M4 10l8-8M4 18l16-16M12 18l12-12" stroke=(HATCH_COLOUR) {}
                    }
                },
                _ => rect class=(self.get_css_class()) x="5" y="3" width="18" height="14" rx="2" {},
            }
        }
    }
}
