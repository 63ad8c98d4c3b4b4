//! Collects the values of h and h* for a heatmap.

use super::analysis::{MAX_WITNESS_COUNT, build_distance_table};
use super::values::HeuristicValues;
use super::{CheckOptions, KnownErrors};
use crate::heuristic::Heuristic;
use crate::record::{AccuracyLevel, Geometry, Heatmap, HeatmapData, HistogramBin};
use crate::space::{StateIndex, Tolerance};
use crate::verify::{DistanceTable, classify_value, is_evaluated};

/// The maximum number of violations of each kind that are marked individually.
const MAX_MARKED_VIOLATIONS: usize = 300;
/// The maximum number of states whose h and h* are stored with a heatmap.
const MAX_SAMPLE_COUNT: usize = 1100;
/// Replaces [`MAX_SAMPLE_COUNT`] on a larger map if the heuristic has no violation.
const SPARSE_SAMPLE_COUNT: usize = 150;
/// The maximum number of bins along each axis of a histogram.
const MAX_BIN_COUNT: f64 = 40.0;

/// Returns a heatmap on `geometry` for each of `heuristics`, over the states that its check examines.
pub fn build_heatmaps<S: KnownErrors>(
    space: &S,
    goals: &[S::State],
    starts: &[S::State],
    heuristics: &[Heuristic],
    options: CheckOptions,
    geometry: &Geometry,
) -> Vec<Heatmap> {
    if heuristics.is_empty() {
        return Vec::new();
    }
    let distances = build_distance_table(space, goals, starts, heuristics, options);
    let build_heatmap = |heuristic| {
        let values = HeuristicValues::evaluate_heuristic(&distances, goals, heuristic, None);
        let check = values.check_values(
            &distances,
            goals,
            heuristic,
            if geometry.count_elements() > 0 { MAX_MARKED_VIOLATIONS } else { MAX_WITNESS_COUNT },
        );
        let evaluated = distances
            .list_covered_ids()
            .map(|id| (id, values.by_id[id as usize], distances.get_distance(id)))
            .filter(|&(_, h, _)| is_evaluated(h));
        let data = if S::Index::IS_DENSE && geometry.count_elements() > 0 && distances.is_complete()
        {
            let is_sparse =
                check.witnesses.is_empty() && geometry.count_elements() > MAX_SAMPLE_COUNT;
            let max_sample_count = if is_sparse { SPARSE_SAMPLE_COUNT } else { MAX_SAMPLE_COUNT };
            build_spatial_heatmap(&distances, evaluated, geometry, max_sample_count)
        } else {
            let tolerance = space.scale().get_tolerance();
            // An inexact distance is only an upper bound on h*, which can prove nothing but an overestimate.
            build_histogram(
                tolerance,
                &evaluated
                    .filter(|&(_, h, h_star)| {
                        h.is_finite()
                            && h >= 0.0
                            && h_star.is_finite()
                            && (distances.is_exact(h_star)
                                || classify_value(tolerance, h, h_star).is_some())
                    })
                    .map(|(_, h, h_star)| [h_star, h]),
            )
        };
        Heatmap { check, data }
    };
    heuristics.iter().map(build_heatmap).collect()
}

/// Returns the heatmap level of `h` relative to `h_star`.
fn classify_ratio(tolerance: Tolerance, h: f64, h_star: f64) -> AccuracyLevel {
    match h / h_star {
        _ if classify_value(tolerance, h, h_star).is_some() => AccuracyLevel::Inadmissible,
        _ if h_star.is_infinite() => AccuracyLevel::NoPath,
        _ if !tolerance.is_less(h, h_star) => AccuracyLevel::Exact,
        0.9.. => AccuracyLevel::AtLeast90,
        0.75.. => AccuracyLevel::AtLeast75,
        0.5.. => AccuracyLevel::AtLeast50,
        0.25.. => AccuracyLevel::AtLeast25,
        _ => AccuracyLevel::Below25,
    }
}

/// The state that represents one square block of a spatial heatmap.
#[derive(Clone, Copy)]
struct BlockSample {
    id: u32,
    h: f64,
    h_star: f64,
    is_inadmissible: bool,
}

impl BlockSample {
    /// Returns the sort key. The state with the largest key represents its block.
    fn get_rank(self) -> (bool, f64) {
        (self.is_inadmissible, self.h - self.h_star)
    }
}

/// Returns the accuracy level of each element of `geometry`, and at most `max_sample_count` sample values.
/// `evaluated` yields the id, h and h* of each state.
fn build_spatial_heatmap<S: KnownErrors>(
    distances: &DistanceTable<S>,
    evaluated: impl Iterator<Item = (u32, f64, f64)>,
    geometry: &Geometry,
    max_sample_count: usize,
) -> HeatmapData {
    let grid = if let Geometry::Grid(grid) = geometry { Some(grid) } else { None };
    let [row_count, column_count] = grid.map_or([1, geometry.count_elements()], |grid| {
        grid.window.each_ref().map(ExactSizeIterator::len)
    });
    let count_blocks =
        |block_size: usize| row_count.div_ceil(block_size) * column_count.div_ceil(block_size);
    let block_size = (1..row_count.max(column_count))
        .find(|&block_size| count_blocks(block_size) <= max_sample_count)
        .unwrap_or(1);
    let mut levels = vec![0; geometry.count_elements()];
    let mut block_maxima = vec![None::<BlockSample>; count_blocks(block_size)];
    for (id, h, h_star) in evaluated {
        let label = distances.space.get_label(distances.get_state(id));
        let Some(element_index) = geometry.find_element_index(&label) else { continue };
        let level = classify_ratio(distances.space.scale().get_tolerance(), h, h_star);
        levels[element_index] = levels[element_index].max(level as u8);
        let [row, column] =
            grid.and_then(|grid| grid.locate_state(&label)).unwrap_or([0, element_index]);
        let block_index =
            row / block_size * column_count.div_ceil(block_size) + column / block_size;
        let sample =
            BlockSample { id, h, h_star, is_inadmissible: level == AccuracyLevel::Inadmissible };
        if block_maxima[block_index].is_none_or(|maximum| sample.get_rank() > maximum.get_rank()) {
            block_maxima[block_index] = Some(sample);
        }
    }
    let to_labeled_values = |BlockSample { id, h, h_star, .. }| {
        (distances.space.get_label(distances.get_state(id)), h, h_star)
    };
    HeatmapData::Spatial {
        levels,
        samples: block_maxima.into_iter().flatten().map(to_labeled_values).collect(),
        sample_block_size: block_size,
    }
}

/// Returns the smallest width in the sequence 1, 2, 5, 10, ... that divides 0 to `max_value` into at most
/// `MAX_BIN_COUNT` bins. If `is_integer`, the width is at least 1.
fn choose_bin_width(max_value: f64, is_integer: bool) -> f64 {
    let min_width = if is_integer || max_value == 0.0 {
        (max_value / MAX_BIN_COUNT).max(1.0)
    } else {
        max_value / MAX_BIN_COUNT
    };
    let power = 10f64.powi(min_width.log10().floor() as i32);
    [1.0, 2.0, 5.0]
        .into_iter()
        .map(|digit| digit * power)
        .find(|&width| width >= min_width)
        .unwrap_or(10.0 * power)
}

/// Returns the two-dimensional histogram of `pairs`, each of which is `[h_star, h]`.
fn build_histogram(
    tolerance: Tolerance,
    pairs: &(impl Iterator<Item = [f64; 2]> + Clone),
) -> HeatmapData {
    const BINS_PER_AXIS: usize = MAX_BIN_COUNT as usize + 1;
    let (maxima, is_integer) =
        pairs.clone().fold(([0.0f64; 2], true), |(maxima, is_integer), [h_star, h]| {
            (
                [maxima[0].max(h_star), maxima[1].max(h)],
                is_integer && h_star == f64::from(h_star as u32),
            )
        });
    let bin_widths = [
        choose_bin_width(maxima[0], is_integer),
        choose_bin_width(maxima[0].max(maxima[1]), is_integer),
    ];
    let mut bins: Vec<HistogramBin> = (0..BINS_PER_AXIS * BINS_PER_AXIS)
        .map(|index| HistogramBin {
            index: [index / BINS_PER_AXIS, index % BINS_PER_AXIS]
                .map(|coordinate| coordinate as u32),
            state_count: 0,
            overestimate_count: 0,
        })
        .collect();
    for pair in pairs.clone() {
        let [x_index, y_index] = [0, 1]
            .map(|axis| ((pair[axis] / bin_widths[axis] + 1e-9) as usize).min(BINS_PER_AXIS - 1));
        let bin = &mut bins[x_index * BINS_PER_AXIS + y_index];
        bin.state_count += 1;
        bin.overestimate_count += u64::from(classify_value(tolerance, pair[1], pair[0]).is_some());
    }
    bins.retain(|bin| bin.state_count > 0);
    HeatmapData::Histogram { bin_widths, bins }
}
