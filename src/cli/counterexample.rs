//! `hstar check --hunt`: finds, explains and saves the smallest counterexample.

use std::path::Path;

use serde_json::{Value, json};

use super::output_file::{COUNTEREXAMPLE_HEADING, OutputFile};
use crate::batch::ResultCache;
use crate::check::{CheckOptions, CounterexampleResult, find_counterexample};
use crate::error::{Error, Result};
use crate::experiment::Plan;
use crate::heuristic::Heuristic;
use crate::input::{self, HeuristicRequest, HeuristicResolution, Map};
use crate::report::check;
use crate::text::format_count;

/// The result of the counterexample search for one heuristic.
pub struct CounterexampleReport {
    heuristic: String,
    tested_count: usize,
    inconclusive_count: usize,
    /// The TOML text of the counterexample, and the output of the check on it.
    counterexample: Option<(String, String)>,
    saved_path: Option<String>,
}

/// Returns `Err` before the search if `path` cannot be written for `heuristic_count` heuristics, or would
/// overwrite a user's file.
pub fn check_save_path(path: &Path, heuristic_count: usize) -> Result<()> {
    if heuristic_count > 1 || path.extension().is_none_or(|extension| extension != "toml") {
        return Err(Error::new("`--save` writes one TOML file, for one heuristic")
            .with_help("give one heuristic, and a file name that ends in `.toml`"));
    }
    OutputFile::Counterexample.require_replaceable(path)
}

impl CounterexampleReport {
    /// Searches maps like `map` for a counterexample to `heuristic`, which `request` resolves to, and writes it to
    /// `save_path` if that is set. With `is_admissibility_only`, an inconsistency is not a counterexample.
    pub fn run_search(
        map: &Map,
        request: &HeuristicRequest,
        heuristic: &Heuristic,
        is_admissibility_only: bool,
        save_path: Option<&Path>,
    ) -> Result<Self> {
        let CounterexampleResult { tested_count, inconclusive_count, file } =
            find_counterexample(map, request, heuristic, is_admissibility_only)?;
        let mut report = Self {
            heuristic: heuristic.name.clone(),
            tested_count,
            inconclusive_count,
            counterexample: None,
            saved_path: None,
        };
        let Some((toml_text, has_table)) = file else { return Ok(report) };
        let counterexample_map = input::parse_map_text("counterexample.toml", toml_text.clone())?;
        let heuristics = match request.resolve_for_map(&counterexample_map) {
            Ok(HeuristicResolution::Resolved(heuristic, _)) if !has_table => vec![heuristic],
            _ => counterexample_map.tables.clone(),
        };
        let records = Plan::from_checks(
            vec![(counterexample_map.clone(), heuristics)],
            CheckOptions { finds_suboptimal_path: true, ..CheckOptions::default() },
        )
        .run_all(&ResultCache::default(), &|| {})?
        .instances;
        let explanation = format!(
            "{}\n{}",
            counterexample_map.space.describe_space(),
            check::format_checks(&records, &|markers| counterexample_map.space.draw_ascii(markers))
        );
        if let Some(path) = save_path {
            let text = format!("{COUNTEREXAMPLE_HEADING}{toml_text}");
            OutputFile::Counterexample.write(path, text.into_bytes())?;
            report.saved_path = Some(path.display().to_string());
        }
        Ok(Self { counterexample: Some((toml_text, explanation)), ..report })
    }

    pub fn has_counterexample(&self) -> bool {
        self.counterexample.is_some()
    }

    /// Returns the result as text for the terminal.
    pub fn format_text(&self) -> String {
        let tested_maps = format_count(self.tested_count, "map");
        let Some((toml_text, explanation)) = &self.counterexample else {
            if self.inconclusive_count > 0 {
                return format!(
                    "\nNo counterexample was found in {tested_maps}. The check was inconclusive on {} of them, because `{}` raised an error or timed out.\n",
                    self.inconclusive_count, self.heuristic
                );
            }
            return format!(
                "\nNo counterexample to `{}` was found in {tested_maps} of this kind. This is not a proof.\n",
                self.heuristic
            );
        };
        let save_note =
            self.saved_path.as_ref().map_or("`--save FILE.toml` writes it".to_owned(), |path| {
                format!("It is saved in {path}")
            });
        format!(
            "\nThe smallest counterexample found for `{}`, after testing {tested_maps}: {explanation}\n{save_note}, for `check` and `solve`:\n\n{toml_text}",
            self.heuristic
        )
    }

    /// Returns the heuristic's name and the result as JSON.
    pub fn to_json_entry(&self) -> (String, Value) {
        (
            self.heuristic.clone(),
            json!({ "tried": self.tested_count, "unjudged": self.inconclusive_count, "counterexample": self.counterexample.as_ref().map(|(toml_text, _)| toml_text), "saved": self.saved_path }),
        )
    }
}
