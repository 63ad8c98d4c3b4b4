//! Reads the `DT_SONAME` of a shared library, the name under which the loader looks for it.

const PT_LOAD: usize = 1;
const PT_DYNAMIC: usize = 2;
const DT_NULL: usize = 0;
const DT_STRTAB: usize = 5;
const DT_SONAME: usize = 14;

/// The fields of a program header that locate a segment.
struct Segment {
    kind: usize,
    offset: usize,
    address: usize,
    size: usize,
}

/// Reads the little-endian integer of `size` bytes at `offset`.
fn read_integer(bytes: &[u8], offset: usize, size: usize) -> Option<usize> {
    let mut buffer = [0; 8];
    buffer[..size].copy_from_slice(bytes.get(offset..)?.get(..size)?);
    u64::from_le_bytes(buffer).try_into().ok()
}

/// Returns the program headers of the ELF file `bytes`, or `None` if it is truncated.
fn read_segments(bytes: &[u8]) -> Option<Vec<Segment>> {
    let table = bytes.get(read_integer(bytes, 32, 8)?..)?;
    let header_size = read_integer(bytes, 54, 2)?;
    let header_count = read_integer(bytes, 56, 2)?;
    let read_segment = |index: usize| {
        let header = table.get(index * header_size..)?;
        Some(Segment {
            kind: read_integer(header, 0, 4)?,
            offset: read_integer(header, 8, 8)?,
            address: read_integer(header, 16, 8)?,
            size: read_integer(header, 32, 8)?,
        })
    };
    (0..header_count).map(read_segment).collect()
}

/// Returns the `DT_SONAME` of the 64-bit little-endian ELF file `bytes`, such as `libc.so.6`.
/// Returns `None` for any other file, and for one without that entry.
pub fn read_soname(bytes: &[u8]) -> Option<&str> {
    if !bytes.starts_with(b"\x7fELF\x02\x01") {
        return None;
    }
    let segments = read_segments(bytes)?;
    let dynamic = segments.iter().find(|segment| segment.kind == PT_DYNAMIC)?;
    let (entries, _) = bytes.get(dynamic.offset..)?.get(..dynamic.size)?.as_chunks::<16>();
    let find_value = |expected_tag: usize| {
        entries
            .iter()
            .map_while(|entry| read_integer(entry, 0, 8).zip(read_integer(entry, 8, 8)))
            .take_while(|&(tag, _)| tag != DT_NULL)
            .find_map(|(tag, value)| (tag == expected_tag).then_some(value))
    };
    let address = find_value(DT_STRTAB)?.checked_add(find_value(DT_SONAME)?)?;
    let offset = segments.iter().filter(|segment| segment.kind == PT_LOAD).find_map(|segment| {
        let offset_in_segment =
            address.checked_sub(segment.address).filter(|&offset| offset < segment.size)?;
        segment.offset.checked_add(offset_in_segment)
    })?;
    std::ffi::CStr::from_bytes_until_nul(bytes.get(offset..)?).ok()?.to_str().ok()
}

#[cfg(test)]
mod tests {
    use super::read_soname;

    #[test]
    fn soname_is_read_and_truncated_files_have_none() {
        let mut file = vec![0; 240];
        file[..6].copy_from_slice(b"\x7fELF\x02\x01");
        (file[54], file[56]) = (56, 2);
        let header = [(32, 64)];
        let load = [(64, 1), (80, 0x1000), (96, 240)];
        let dynamic = [(120, 2), (128, 176), (152, 48)];
        let entries = [(176, 5), (184, 0x1000 + 224), (192, 14), (200, 1)];
        for (offset, value) in [&header[..], &load, &dynamic, &entries].concat() {
            file[offset..offset + 8].copy_from_slice(&u64::to_le_bytes(value));
        }
        file[225..234].copy_from_slice(b"libc.so.6");
        assert_eq!(read_soname(&file), Some("libc.so.6"));
        assert!((0..235).all(|length| read_soname(&file[..length]).is_none()));
    }
}
