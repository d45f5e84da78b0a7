//! Settles whether the answers are proportions or percentages. One table has one scale.

use placate::data::Table;
use placate::{Error, Result};

use super::layout::Reply;

/// Fills in each reply's value as a proportion, and says whether they were percentages.
pub(super) fn to_proportions(replies: &mut [Reply], table: &Table, declared: bool) -> Result<bool> {
    let text = |reply: &Reply| table.columns()[reply.column].cell(reply.row);
    let refuse = |reply: &Reply, fault: &str| {
        Error::input(format!("`{:.40}` {fault}", text(reply))).within(reply.place(table))
    };
    // A bare 0 or 1 suits either scale.
    let (mut proportions, mut percentages) = (Vec::new(), Vec::new());
    for (index, reply) in replies.iter_mut().enumerate() {
        let signed = || text(reply).strip_suffix('%')?.trim_end().replace(',', ".").parse().ok();
        let bare = table.columns()[reply.column].number(reply.row);
        reply.value =
            bare.or_else(signed).filter(|value| (0.0..=100.0).contains(value)).ok_or_else(|| {
                refuse(reply, "is not a probability")
                    .help("give one from 0 to 1, a percentage from 0 to 100, or an empty cell")
            })?;
        if bare.is_none() || reply.value > 1.0 {
            percentages.push(index);
        } else if reply.value.fract() > 0.0 && !declared {
            proportions.push(index);
        }
    }
    if !proportions.is_empty() && !percentages.is_empty() {
        let (odd, fault, usual) = if percentages.len() <= proportions.len() {
            (percentages[0], "is out of range or a percentage, among proportions", &replies[proportions[0]])
        } else {
            (proportions[0], "looks like a proportion, among percentages", &replies[percentages[0]])
        };
        return Err(refuse(
            &replies[odd],
            &format!("{fault} such as `{}` in {}", text(usual), usual.place(table)),
        )
        .help("do not mix percentages and proportions; if all are percentages, say so with --percent"));
    }
    let percent = declared || !percentages.is_empty();
    if percent {
        replies.iter_mut().for_each(|reply| reply.value /= 100.0);
    }
    Ok(percent)
}
