//! A priority queue for entries that are mostly inserted near the minimum, as in greedy search and weighted A*.
//!
//! The smallest entries are in a short sorted array with fast insertion and removal. The rest are in a binary heap.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The maximum length of the sorted array.
const MAX_FRONT_LEN: usize = 64;

pub struct HybridHeap<E> {
    /// Sorted in descending order. No element is greater than any element of `rest`.
    front: Vec<E>,
    rest: BinaryHeap<Reverse<E>>,
    len: usize,
}

impl<E: Copy + Ord> HybridHeap<E> {
    pub fn new() -> Self {
        Self { front: Vec::new(), rest: BinaryHeap::new(), len: 0 }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn push(&mut self, entry: E) {
        self.len += 1;
        if self.rest.peek().is_some_and(|first| first.0 < entry) {
            return self.rest.push(Reverse(entry));
        }
        if self.front.len() == MAX_FRONT_LEN {
            self.rest.extend(self.front.drain(..MAX_FRONT_LEN / 2).rev().map(Reverse));
            self.len -= 1;
            return self.retry_push(entry);
        }
        let mut index = self.front.len();
        self.front.push(entry);
        while index > 0 && self.front[index - 1] < entry {
            self.front[index] = self.front[index - 1];
            index -= 1;
        }
        self.front[index] = entry;
    }

    #[cold]
    fn retry_push(&mut self, entry: E) {
        self.push(entry);
    }

    #[inline(always)]
    pub fn peek(&self) -> Option<E> {
        self.front.last().or(self.rest.peek().map(|first| &first.0)).copied()
    }

    /// Removes the minimum. The heap must not be empty.
    #[inline(always)]
    pub fn pop(&mut self) {
        self.len -= 1;
        if self.front.pop().is_none() {
            self.rest.pop();
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &E> {
        self.front.iter().chain(self.rest.iter().map(|entry| &entry.0))
    }
}
