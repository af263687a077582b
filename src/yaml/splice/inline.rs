//! Edits a flow collection whose members share lines.

use super::align::{Hunk, Member};
use super::splicer::{Slot, Splicer, comma};

impl Splicer<'_> {
    pub(super) fn inline(&mut self, hunks: &[Hunk]) {
        let mut before: Option<&Member> = None;
        for Hunk { removed, added, kept } in hunks {
            let after = kept.as_ref().map(|(member, _)| member);
            let added: Vec<_> = added.iter().map(|new| self.flow_member(new, None)).collect();
            let added = added.join(", ");
            match (removed.first().zip(removed.last()), before, after) {
                (Some((first, last)), ..) if added.is_empty() => {
                    self.remove_run(before, first, last, after);
                }
                (Some((first, last)), ..) => self.put(first.span.start..last.span.end, added),
                _ if added.is_empty() => {}
                (None, Some(before), _) => self.insert(before.span.end, format!(", {added}")),
                (None, None, Some(after)) => self.insert(after.span.start, added + ", "),
                (None, None, None) => {}
            }
            if let Some((member, new)) = kept {
                self.node(member.value, new, Slot::Flow(None));
            }
            before = after;
        }
    }

    /// Removes the members from `first` to `last` with the gap on one side, unless a comment is in
    /// it.
    fn remove_run(
        &mut self,
        before: Option<&Member>,
        first: &Member,
        last: &Member,
        after: Option<&Member>,
    ) {
        let (start, end) = (first.span.start, last.span.end);
        let gap = after
            .map(|next| end..next.span.start)
            .or(before.map(|previous| previous.span.end..start));
        self.delete(match gap.filter(|gap| !self.text[gap.clone()].contains('#')) {
            Some(gap) => start.min(gap.start)..end.max(gap.end),
            None => start..comma(self.text, last).map_or(end, |comma| comma + 1),
        });
    }
}
