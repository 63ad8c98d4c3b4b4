//! Maps states to integer ids, so that search data can be stored in arrays.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::hash_table::{Entry, HashTable};

use super::State;

/// Assigns the ids `0..len` to states.
pub trait StateIndex<T>: Send + Sync {
    /// True if every state has an id before it is inserted.
    const IS_DENSE: bool = false;
    /// True if inserting a state again returns the same id.
    const DETECTS_DUPLICATES: bool = true;
    /// The memory that the index uses per state.
    const BYTES_PER_STATE: usize;

    /// Reserves capacity for the given number of states.
    fn reserve(&mut self, _state_count: usize) {}

    /// Returns the number of states for which memory is allocated.
    fn capacity(&self) -> usize {
        0
    }

    /// Returns the number of ids in use.
    fn len(&self) -> usize;
    /// Returns the id of `state`, assigning the next free id if it has none.
    fn insert(&mut self, state: T) -> u32;
    /// Returns the id of `state`, or `None` if it has none.
    fn find_id(&self, state: T) -> Option<u32>;
    /// Returns the state that has `id`.
    fn get_state(&self, id: u32) -> T;
}

/// The identity index, for states that are already small integers: graph nodes and grid cells.
pub struct DenseIndex(pub usize);

impl StateIndex<u32> for DenseIndex {
    const IS_DENSE: bool = true;
    const BYTES_PER_STATE: usize = 0;

    #[inline]
    fn len(&self) -> usize {
        self.0
    }

    #[inline(always)]
    fn insert(&mut self, state: u32) -> u32 {
        state
    }

    #[inline(always)]
    fn find_id(&self, state: u32) -> Option<u32> {
        Some(state)
    }

    #[inline(always)]
    fn get_state(&self, id: u32) -> u32 {
        id
    }
}

/// Assigns ids in insertion order, using a hash table.
pub struct HashIndex<T> {
    ids: HashTable<u32>,
    states: Vec<T>,
}

impl<T> Default for HashIndex<T> {
    fn default() -> Self {
        Self { ids: HashTable::new(), states: Vec::new() }
    }
}

#[inline(always)]
fn hash_state(state: impl State) -> u64 {
    FixedState::default().hash_one(state)
}

impl<T: State> StateIndex<T> for HashIndex<T> {
    const BYTES_PER_STATE: usize = size_of::<T>() + 12;

    fn capacity(&self) -> usize {
        self.states.capacity()
    }

    fn reserve(&mut self, state_count: usize) {
        self.ids.reserve(state_count, |&id| hash_state(self.states[id as usize]));
        self.states.reserve(state_count);
    }

    fn len(&self) -> usize {
        self.states.len()
    }

    #[inline(always)]
    fn insert(&mut self, state: T) -> u32 {
        let states = &mut self.states;
        match self.ids.entry(
            hash_state(state),
            |&id| states[id as usize] == state,
            |&id| hash_state(states[id as usize]),
        ) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => {
                states.push(state);
                *entry.insert(states.len() as u32 - 1).get()
            }
        }
    }

    #[inline(always)]
    fn find_id(&self, state: T) -> Option<u32> {
        self.ids.find(hash_state(state), |&id| self.states[id as usize] == state).copied()
    }

    #[inline(always)]
    fn get_state(&self, id: u32) -> T {
        self.states[id as usize]
    }
}

/// Assigns a new id on every insertion, which turns a graph search into a tree search.
pub struct TreeIndex<T>(pub Vec<T>);

impl<T: State> StateIndex<T> for TreeIndex<T> {
    const DETECTS_DUPLICATES: bool = false;
    const BYTES_PER_STATE: usize = size_of::<T>();

    fn len(&self) -> usize {
        self.0.len()
    }

    fn insert(&mut self, state: T) -> u32 {
        self.0.push(state);
        self.0.len() as u32 - 1
    }

    fn find_id(&self, _state: T) -> Option<u32> {
        None
    }

    fn get_state(&self, id: u32) -> T {
        self.0[id as usize]
    }
}

/// A set of states.
pub struct StateSet<I> {
    index: I,
    is_member: Vec<bool>,
}

impl<I> StateSet<I> {
    /// Returns an empty set that identifies states through `index`.
    pub fn new<T>(index: I) -> Self
    where
        I: StateIndex<T>,
    {
        Self { is_member: vec![false; index.len()], index }
    }

    /// Adds `state` if `is_member`, and removes it otherwise. Returns true if it was a member before.
    #[inline]
    pub fn set_membership<T>(&mut self, state: T, is_member: bool) -> bool
    where
        I: StateIndex<T>,
    {
        let id = self.index.insert(state) as usize;
        if id == self.is_member.len() {
            self.is_member.push(false);
        }
        std::mem::replace(&mut self.is_member[id], is_member)
    }

    #[inline]
    pub fn contains<T>(&self, state: T) -> bool
    where
        I: StateIndex<T>,
    {
        self.index.find_id(state).is_some_and(|id| self.is_member[id as usize])
    }
}
