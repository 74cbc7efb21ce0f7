//! Faults in `fetch-add`, `cas`, `start` and `end`.

use super::FALLS_BACK;
use crate::Fault;
use crate::design::{Design, every};
use crate::switch::{Reason, RegisterName, Request, Update, Wipe};
use sinckit_ops::{Atomic, ElementType, Mode, Operator};
use sinckit_wire::Nanos;
use sinckit_wire::units::MICROSECOND;

const OUT_OF_ORDER: &[&str] = &["atomic.order"];

pub(super) const FAULTS: &[Fault] = &[
    Fault {
        name: "pipeline-hazard",
        summary: "a request within 1us of the one before, for the same register, misses its write",
        rules: OUT_OF_ORDER,
        install: |design| {
            let mut before: Option<(RegisterName, Nanos, u64)> = None;
            on_update(design, move |request, update| {
                let time = request.frame.time;
                let in_flight = before.replace((update.register, time, update.old));
                if let Some((register, then, old)) = in_flight
                    && register == update.register
                    && time.saturating_sub(then) <= MICROSECOND
                {
                    update.old = old & update.element.mask();
                    update.new = update.atomic.apply(update.element, update.old);
                }
            });
        },
    },
    Fault {
        name: "added-twice",
        summary: "every 20th fetch-add is applied twice, which skips a ticket",
        rules: OUT_OF_ORDER,
        install: |design| {
            let mut is_due = every(20);
            on_addition(design, move |update, _| {
                if is_due() {
                    update.new = update.atomic.apply(update.element, update.new);
                }
            });
        },
    },
    Fault {
        name: "returns-new",
        summary: "fetch-add returns the value after the addition",
        rules: OUT_OF_ORDER,
        install: |design| on_addition(design, |update, _| update.old = update.new),
    },
    Fault {
        name: "counter-carry",
        summary: "a u64 fetch-add loses the carry into its high half, as the next result shows",
        rules: OUT_OF_ORDER,
        install: |design| {
            on_addition(design, |update, addend| {
                let (_, carry) = (update.old as u32).overflowing_add(addend as u32);
                update.new = update.new.wrapping_sub(u64::from(carry) << 32);
                update.new &= update.element.mask();
            });
        },
    },
    Fault {
        name: "counter-saturates",
        summary: "a register that should wrap sticks at its maximum, as the next result shows",
        rules: OUT_OF_ORDER,
        install: |design| {
            on_addition(design, |update, addend| {
                update.new = update.old.saturating_add(addend).min(update.element.mask());
            });
        },
    },
    Fault {
        name: "cas-always-swaps",
        summary: "a cas that fails writes all the same, as the next result shows",
        rules: OUT_OF_ORDER,
        install: |design| compare_only(design, 0),
    },
    Fault {
        name: "cas-low-half",
        summary: "a u64 cas that differs only in the high 32 bits swaps, as the next result shows",
        rules: OUT_OF_ORDER,
        install: |design| compare_only(design, u32::MAX.into()),
    },
    Fault {
        name: "shared-groups",
        summary: "two groups that use the same key share a register",
        rules: OUT_OF_ORDER,
        install: |design| design.on_address(|name| name.group = 0),
    },
    Fault {
        name: "shared-types",
        summary: "the u32 and the u64 register of one key are the same",
        rules: OUT_OF_ORDER,
        install: |design| design.on_address(|name| name.element = ElementType::U64),
    },
    Fault {
        name: "key-16-bit",
        summary: "keys that differ by 65536 share a register",
        rules: OUT_OF_ORDER,
        install: |design| design.on_address(|name| name.key &= 0xFFFF),
    },
    Fault {
        name: "presets-ignored",
        summary: "a register that the setup gives a value starts at 0",
        rules: OUT_OF_ORDER,
        install: |design| {
            design.setup.groups.values_mut().for_each(|group| group.registers.clear())
        },
    },
    Fault {
        name: "fallback-leaves-effect",
        summary: "every 10th atomic request is forwarded, yet changes its register",
        rules: &["atomic.order", "sinc.fallback"],
        install: |design| {
            let mut is_due = every(10);
            design.on_access(move |_, access| {
                access.answered &= !(access.update.is_some() && is_due());
            });
        },
    },
    Fault {
        name: "mostly-fallback",
        summary: "only the first of every four atomic requests is executed",
        rules: FALLS_BACK,
        install: |design| {
            let mut seen = 0u64;
            design.on_access(move |_, access| {
                if access.update.is_some() {
                    if !seen.is_multiple_of(4) {
                        access.fall_back();
                    }
                    seen += 1;
                }
            });
        },
    },
    Fault {
        name: "request-lost",
        summary: "every 25th individual request vanishes without effect",
        rules: &["sinc.lost"],
        install: |design| {
            let mut is_due = every(25);
            design.on_read(move |arrival, reading| {
                reading.damaged |= arrival.has_mode(Mode::Individual) && is_due();
            });
        },
    },
    Fault {
        name: "repeat-unanswered",
        summary: "a repeat of a source's last individual request is dropped",
        rules: &["sinc.lost"],
        install: |design| {
            let operations = design.profile.sinc.operations.clone();
            design.on_outputs(Reason::Recalled, move |output| {
                let operation = operations.get(output.header().op);
                if operation.is_some_and(|known| known.operator().mode() == Mode::Individual) {
                    output.discard();
                }
            });
        },
    },
    Fault {
        name: "long-memory",
        summary: "a request that comes again after `retain`, up to ten times that, still gets the \
                  saved result",
        rules: &["atomic.order", "sinc.fallback", "batch.complete", "sinc.spurious"],
        install: |design| design.profile.sinc.retain.0 *= 10,
    },
    Fault {
        name: "end-keeps-registers",
        summary: "after `end`, a group's registers keep their values",
        rules: OUT_OF_ORDER,
        install: |design| wipe_on(design, Operator::End, Wipe::Nothing),
    },
    Fault {
        name: "end-clears-all",
        summary: "`end` clears the registers of other groups too",
        rules: OUT_OF_ORDER,
        install: |design| wipe_on(design, Operator::End, Wipe::EveryGroup),
    },
    Fault {
        name: "start-clears",
        summary: "a `start` for a group in use clears its registers",
        rules: OUT_OF_ORDER,
        install: |design| wipe_on(design, Operator::Start, Wipe::Group),
    },
];

fn on_update(design: &mut Design, mut change: impl FnMut(&Request<'_>, &mut Update) + 'static) {
    design.on_access(move |request, access| {
        if let Some(update) = &mut access.update {
            change(request, update);
        }
    });
}

/// `change` is also given the addend.
fn on_addition(design: &mut Design, mut change: impl FnMut(&mut Update, u64) + 'static) {
    on_update(design, move |_, update| {
        if let Atomic::FetchAdd { addend } = update.atomic {
            change(update, addend);
        }
    });
}

/// `cas` compares just the bits of `mask`.
fn compare_only(design: &mut Design, mask: u64) {
    on_update(design, move |_, update| {
        if let Atomic::Cas { expected, new } = update.atomic
            && (expected ^ update.old) & mask == 0
        {
            update.new = new;
        }
    });
}

fn wipe_on(design: &mut Design, operator: Operator, wrong: Wipe) {
    design.on_wipe(move |request, wipe| {
        if request.operation.operator() == operator {
            *wipe = wrong;
        }
    });
}
