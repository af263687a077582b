//! libyaml's event parser behind a safe interface. This is the crate's only `unsafe` code.
//!
//! libyaml shares its ancestry with Kubernetes' parser, so the two accept the same input.
#![allow(unsafe_code)]

use std::ffi::CStr;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Range;

use arcstr::ArcStr;
use libyaml_rs as sys;

use super::Error;
use super::intern::intern;
use super::layout::Style;

pub enum Kind {
    DocumentStart,
    DocumentEnd,
    Scalar {
        text: ArcStr,
        tag: Option<ArcStr>,
        style: Style,
    },
    Alias(ArcStr),
    /// A JSON object that is left unread.
    Skimmed,
    SequenceStart(Style),
    MappingStart(Style),
    CollectionEnd,
    StreamStart,
    StreamEnd,
}

pub struct Event {
    pub kind: Kind,
    pub anchor: Option<ArcStr>,
    pub span: Range<usize>,
}

pub struct Parser<'text> {
    /// From `Box::into_raw`: libyaml keeps a pointer to the parser inside it, so it must not move.
    raw: *mut sys::yaml_parser_t,
    input: PhantomData<&'text str>,
}

impl<'text> Parser<'text> {
    pub fn new(text: &'text str) -> Result<Self, Error> {
        let raw = Box::into_raw(Box::<sys::yaml_parser_t>::new_uninit()).cast();
        // SAFETY: `raw` is a live allocation of the right type, which `initialize` fills in.
        // `input` keeps `text` borrowed for as long as the parser can read it.
        unsafe {
            if sys::yaml_parser_initialize(raw).fail {
                return Err(Error::new(0, "out of memory"));
            }
            sys::yaml_parser_set_encoding(raw, sys::YAML_UTF8_ENCODING);
            sys::yaml_parser_set_input_string(raw, text.as_ptr(), text.len() as u64);
        }
        Ok(Self { raw, input: PhantomData })
    }

    pub fn next(&mut self) -> Result<Event, Error> {
        let mut event = MaybeUninit::<sys::yaml_event_t>::uninit();
        // SAFETY: the parser is initialised. On success libyaml has filled in the event, which
        // is copied out and then freed once.
        unsafe {
            if sys::yaml_parser_parse(self.raw, event.as_mut_ptr()).fail {
                return Err(self.error());
            }
            let copy = copy(event.assume_init_ref());
            sys::yaml_event_delete(event.as_mut_ptr());
            Ok(copy)
        }
    }

    fn error(&self) -> Error {
        // SAFETY: the parser is initialised, and its messages are null or static C strings.
        let (parser, problem, context) = unsafe {
            let parser = &*self.raw;
            (parser, c_string(parser.problem.cast()), c_string(parser.context.cast()))
        };
        let problem = problem.unwrap_or_default();
        if parser.error == sys::YAML_READER_ERROR {
            return Error::new(parser.problem_offset as usize, problem.as_str());
        }
        // These are noticed far from their cause: an open quote, or a key without its colon.
        let late = problem.contains("end of stream")
            || problem.contains("document indicator")
            || problem.contains("expected ':'");
        let mark = if late { parser.context_mark } else { parser.problem_mark };
        let message = context.map_or(problem.to_string(), |context| format!("{problem} {context}"));
        Error::new(mark.index as usize, message)
    }
}

impl Drop for Parser<'_> {
    fn drop(&mut self) {
        // SAFETY: `new` allocated and initialised `raw`, and nothing uses it after this.
        unsafe {
            sys::yaml_parser_delete(self.raw);
            drop(Box::from_raw(self.raw.cast::<MaybeUninit<sys::yaml_parser_t>>()));
        }
    }
}

/// # Safety
/// `event` must come from a successful `yaml_parser_parse` and not be deleted yet.
unsafe fn copy(event: &sys::yaml_event_t) -> Event {
    let collection = |flow| if flow { Style::Flow } else { Style::Block };
    // SAFETY: each arm reads the union field that belongs to the event's type.
    let (kind, anchor) = unsafe {
        match event.type_ {
            sys::YAML_SCALAR_EVENT => {
                let scalar = event.data.scalar;
                let bytes = std::slice::from_raw_parts(scalar.value, scalar.length as usize);
                let style = match scalar.style {
                    sys::YAML_SINGLE_QUOTED_SCALAR_STYLE => Style::SingleQuoted,
                    sys::YAML_DOUBLE_QUOTED_SCALAR_STYLE => Style::DoubleQuoted,
                    sys::YAML_LITERAL_SCALAR_STYLE => Style::Literal,
                    sys::YAML_FOLDED_SCALAR_STYLE => Style::Folded,
                    _ => Style::Plain,
                };
                let text = str::from_utf8(bytes)
                    .map_or_else(|_| String::from_utf8_lossy(bytes).into(), intern);
                (Kind::Scalar { text, tag: c_string(scalar.tag), style }, c_string(scalar.anchor))
            }
            sys::YAML_SEQUENCE_START_EVENT => {
                let start = event.data.sequence_start;
                let style = collection(start.style == sys::YAML_FLOW_SEQUENCE_STYLE);
                (Kind::SequenceStart(style), c_string(start.anchor))
            }
            sys::YAML_MAPPING_START_EVENT => {
                let start = event.data.mapping_start;
                let style = collection(start.style == sys::YAML_FLOW_MAPPING_STYLE);
                (Kind::MappingStart(style), c_string(start.anchor))
            }
            sys::YAML_ALIAS_EVENT => {
                (Kind::Alias(c_string(event.data.alias.anchor).unwrap_or_default()), None)
            }
            sys::YAML_SEQUENCE_END_EVENT | sys::YAML_MAPPING_END_EVENT => {
                (Kind::CollectionEnd, None)
            }
            sys::YAML_DOCUMENT_START_EVENT => (Kind::DocumentStart, None),
            sys::YAML_DOCUMENT_END_EVENT => (Kind::DocumentEnd, None),
            sys::YAML_STREAM_START_EVENT => (Kind::StreamStart, None),
            _ => (Kind::StreamEnd, None),
        }
    };
    Event { kind, anchor, span: event.start_mark.index as usize..event.end_mark.index as usize }
}

/// # Safety
/// `pointer` must be null or point at a NUL-terminated string.
unsafe fn c_string(pointer: *const u8) -> Option<ArcStr> {
    // SAFETY: the caller's promise, and the pointer is not null.
    let text = (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer.cast()) });
    text.map(CStr::to_string_lossy).map(ArcStr::from)
}
