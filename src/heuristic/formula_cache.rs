//! Memoizes the values of a formula on a grid. They depend only on dx and dy, so all searches on a map
//! can share them, which makes a formula about as fast as a built-in.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::Formula;

/// The maximum number of tables per thread. Creating a large table evicts all others.
const MAX_CACHED_TABLES: usize = 4;
const LARGE_TABLE_SIZE: usize = 1 << 21;

/// The parameters other than dx and dy that determine a memo table.
#[derive(Clone, Copy, PartialEq)]
pub struct GridShape {
    pub row_count: usize,
    pub column_count: usize,
    pub diagonal_cost: f64,
}

pub type MemoTable = Rc<[Cell<f64>]>;

thread_local! {
    static TABLES: RefCell<Vec<(Formula, GridShape, MemoTable)>> = const { RefCell::new(Vec::new()) };
}

/// Returns this thread's table for `formula` and `shape`, indexed by dy and then dx. Uncomputed values are NaN.
pub fn get_memo_table(formula: &Formula, shape: GridShape) -> MemoTable {
    TABLES.with_borrow_mut(|tables| {
        if let Some((.., table)) = tables.iter().find(|(cached_formula, cached_shape, _)| {
            cached_formula == formula && *cached_shape == shape
        }) {
            return Rc::clone(table);
        }
        let size = shape.row_count * shape.column_count;
        tables.truncate(if size > LARGE_TABLE_SIZE { 0 } else { MAX_CACHED_TABLES - 1 });
        let table: MemoTable = (0..size).map(|_| Cell::new(f64::NAN)).collect();
        tables.insert(0, (formula.clone(), shape, Rc::clone(&table)));
        table
    })
}
