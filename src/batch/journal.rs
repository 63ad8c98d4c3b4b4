//! An append-only file of job results. A truncated write invalidates only the last entry.

use std::sync::Arc;

use super::cache_key::CacheKey;

/// The size of an entry's header: the checksum, the payload length, the job key and the environment key.
const HEADER_SIZE: usize = 8 + 8 + 16 + 16;

/// One job's result.
#[derive(Clone)]
pub struct JournalEntry {
    pub key: CacheKey,
    /// The environment in which the result is valid. `None` if an infrastructure error may have affected it.
    pub environment: Option<CacheKey>,
    pub payload: Arc<[u8]>,
}

impl JournalEntry {
    /// Appends the header and the payload to `bytes`.
    pub fn append_to(&self, bytes: &mut Vec<u8>) {
        let start = bytes.len();
        let environment = self.environment.map_or([0; 16], |environment| environment.0);
        for part in [
            &[0; 8][..],
            &(self.payload.len() as u64).to_le_bytes(),
            &self.key.0,
            &environment,
            &self.payload,
        ] {
            bytes.extend_from_slice(part);
        }
        let checksum = blake3::hash(&bytes[start + 8..]);
        bytes[start..start + 8].copy_from_slice(&checksum.as_bytes()[..8]);
    }

    /// Parses the entry at the start of `bytes`. Returns `None` if it is truncated or its checksum is wrong.
    fn parse_first_entry(bytes: &[u8]) -> Option<Self> {
        let (checksum, body) = bytes.split_first_chunk::<8>()?;
        let (length, rest) = body.split_first_chunk()?;
        let (key, rest) = rest.split_first_chunk()?;
        let (environment, rest) = rest.split_first_chunk()?;
        let payload = rest.get(..usize::try_from(u64::from_le_bytes(*length)).ok()?)?;
        blake3::hash(&body[..HEADER_SIZE - 8 + payload.len()])
            .as_bytes()
            .starts_with(checksum)
            .then(|| Self {
                key: CacheKey(*key),
                environment: (*environment != [0; 16]).then_some(CacheKey(*environment)),
                payload: payload.into(),
            })
    }
}

/// Returns the entries of `bytes` before the first invalid one, and their total size in bytes.
pub fn parse_entries(bytes: &[u8]) -> (Vec<JournalEntry>, usize) {
    let mut entries = Vec::new();
    let mut valid_length = 0;
    while let Some(entry) = JournalEntry::parse_first_entry(&bytes[valid_length..]) {
        valid_length += HEADER_SIZE + entry.payload.len();
        entries.push(entry);
    }
    (entries, valid_length)
}
