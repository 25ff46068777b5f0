//! Works out from `listen-on` and `listen-on-v6` whether other machines can reach named.

use super::access::Listening;
use super::client_list::ListEvaluator;
use crate::formats::site::UndecidedLine;
use crate::formats::site::bind::{ListenOn, Options, ShutOut};
use crate::net::{Addresses, DNS_PORT};

pub fn on_ipv4<'a>(options: &'a Options, lists: &mut ListEvaluator<'a>) -> Listening {
    let family = Addresses::ipv4();
    listening("listen-on", &options.listen_on, &family, options, lists)
}

pub fn on_ipv6<'a>(options: &'a Options, lists: &mut ListEvaluator<'a>) -> Listening {
    let family = Addresses::ipv6();
    listening(
        "listen-on-v6",
        &options.listen_on_v6,
        &family,
        options,
        lists,
    )
}

/// The files do not show the server's addresses, so any address other than loopback will do.
fn listening<'a>(
    keyword: &str,
    statements: &'a [ListenOn],
    family: &Addresses,
    options: &Options,
    lists: &mut ListEvaluator<'a>,
) -> Listening {
    let Some(first) = statements.first() else {
        return Listening::Yes;
    };
    // named takes 0.0.0.0 for one address, which no interface has.
    let unusable = Addresses::loopback().or(&Addresses::listed("0.0.0.0"));
    let reachable = family.minus(&unusable);
    let mut doubt = options.missing_include.clone();
    let mut is_reachable = false;
    for statement in statements {
        let list = lists.evaluate(&statement.addresses);
        if !list.matches.possibly.intersects(&reachable) {
            continue;
        }
        let port = statement.port.or(options.port).unwrap_or(DNS_PORT);
        if port == DNS_PORT && !statement.is_encrypted {
            is_reachable = true;
        } else {
            let why = "named does not listen for plain DNS on port 53, and the files do not show \
                       whether something forwards that port; ask with `shiftcheck probe --direct`";
            doubt = Some(UndecidedLine::new(&list.at, why));
        }
    }
    if is_reachable {
        return Listening::Yes;
    }
    if let Some(line) = doubt {
        return Listening::Unknown(line);
    }
    Listening::No(ShutOut {
        at: first.addresses.at.clone(),
        cause: format!("`{keyword}` has no address that another machine can reach"),
        help: format!("add the server's own address to `{keyword}`, or write `{{ any; }}`"),
        is_for_everyone: true,
    })
}
