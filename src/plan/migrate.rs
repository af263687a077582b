//! Moves one group from whatever makes its certificates to the configured provider.

use super::cutover::live;
use super::cutover::schedule::Schedule;
use super::engine::wiring::Wiring;
use super::provider::leaf::{self, Leaf};
use super::repair::reissue;
use super::steps::consumers::{self, Trust};
use super::steps::rbac::{self, Earlier};
use super::steps::{bootstrap, keys, mounts, old_secret, preflight, product, switches, trim};
use crate::change::{Stage, Verb, annotate};
use crate::config::RELOAD_ANNOTATION;
use crate::diagnostic::{Attempt, Conclusion, Obstacle};
use crate::evidence::secrets::SERVICE_CA_ANNOTATIONS;
use crate::k8s::pending::Pending;
use crate::k8s::{Call, Consumer, Kind};
use crate::plan::provider;
use crate::topology::{Maker, Server};

pub fn run(wiring: &mut Wiring, servers: &[&Server]) -> Attempt {
    let provider = provider::of(wiring.config);
    let consumers = wiring.begin(servers, provider.headline());
    let may_replace = provider.may_replace_certificates(wiring.config);
    preflight::check(wiring, servers, &consumers, may_replace)?;
    provider.check(wiring, servers)?;
    if !provider.runs_in_cluster() {
        take_steps_at_once(wiring, servers, &consumers)?;
        live::describe_move_to_offline(wiring, servers);
        return Ok(());
    }
    if servers.iter().all(|server| server.is_cut_over()) {
        keeps_issuer_while_staged(wiring, servers)?;
        return take_steps_at_once(wiring, servers, &consumers);
    }
    let schedule = Schedule::of(wiring.topology, &wiring.environment.host, servers);
    if wiring.terms.stage == Stage::Last {
        match &schedule {
            Ok(schedule) => take_steps(wiring, servers, &consumers, schedule)?,
            Err(_) => take_steps_at_once(wiring, servers, &consumers)?,
        }
        live::describe_one_step(wiring, servers, &schedule);
    } else {
        let schedule = schedule?;
        take_steps(wiring, servers, &consumers, &schedule)?;
        live::describe_stage(wiring, servers, &schedule);
    }
    Ok(())
}

/// A move between issuers is staged only in files that are wired already, which these are not.
fn keeps_issuer_while_staged(wiring: &Wiring, servers: &[&Server]) -> Attempt {
    let wanted = wiring.config.issuer_ref.as_ref().filter(|_| wiring.terms.stage != Stage::Last);
    let mut leaves = servers.iter().filter_map(|server| server.earlier);
    match wanted.and_then(|wanted| leaves.find(|leaf| !reissue::names(leaf.issuer_ref(), wanted))) {
        Some(leaf) => Err(Obstacle::new(
            format!("`cutover` cannot stage the move of {leaf} to another issuer"),
            "it moves in one step when `cutover` is not set",
        )),
        None => Ok(()),
    }
}

fn take_steps_at_once(
    wiring: &mut Wiring,
    servers: &[&Server],
    consumers: &[&Consumer],
) -> Attempt {
    take_steps(wiring, servers, consumers, &Schedule::AT_ONCE)?;
    wiring.changes.forget_stages();
    Ok(())
}

/// Takes each step that `schedule` has due by the stage that is being planned.
fn take_steps(
    wiring: &mut Wiring,
    servers: &[&Server],
    consumers: &[&Consumer],
    schedule: &Schedule,
) -> Attempt {
    let (topology, provider) = (wiring.topology, provider::of(wiring.config));
    let serving = |server: &Server| schedule.serve(topology, server);
    wiring.try_at(Stage::First, |wiring| bootstrap::stop(wiring, servers))?;
    for server in servers {
        wiring.report.mechanisms.insert(server.mechanism());
        product::warn(wiring, server);
        wiring.try_at(serving(server), |wiring| {
            retire_maker(wiring, server);
            bootstrap::remove_rest(wiring, server)
        })?;
        wiring.try_at(Stage::First, |wiring| switches::turn_all_off(wiring, server))?;
    }
    let (mut leaves, stage) =
        (leaf::all(wiring, servers)?, live::stage_to_record(wiring, servers[0].earlier));
    for leaf in &mut leaves {
        let is_served = serving(leaf.servers[0]) <= wiring.terms.stage;
        if old_secret::would_be_overwritten(topology, leaf) {
            match old_secret::is_users(leaf)? {
                true => leaf.take_new_secret(wiring),
                false => provider.spare_old_secret(wiring, leaf, is_served),
            }
        }
        if !is_served {
            old_secret::protect(wiring, leaf.servers[0]);
            let keys = old_secret::keys(topology, leaf);
            let record = old_secret::record(topology, leaf, &keys);
            let mut calls = leaf.servers.iter().flat_map(|server| topology.calls_to(server));
            let has_written_bundle =
                stage == Some(1) && calls.any(|(_, call)| call.has_real_bundle());
            leaf.progress =
                Pending::annotations(Some(&Pending { stage, has_written_bundle, ..record }));
        } else if schedule.end() > wiring.terms.stage {
            leaf.progress = Pending::annotations(Some(&Pending { stage, ..Pending::default() }));
        }
    }
    for leaf in &leaves {
        wiring.try_at(serving(leaf.servers[0]), |wiring| serve(wiring, leaf, &leaves))?;
    }
    // Old pods, and the way back, need the rotator's rights until the end.
    wiring.at(schedule.end(), |wiring| trim::run(wiring, servers));
    // Last, because the steps above find volumes by their position.
    for server in servers {
        wiring.at(serving(server), |wiring| product::drop_obsolete_mounts(wiring, server));
    }
    wiring.try_at(schedule.issue, |wiring| {
        let trust = provider.issue(wiring, &leaves, consumers)?;
        consumers.iter().for_each(|consumer| move_trust(wiring, consumer, &trust, schedule));
        let mut uncalled: Vec<_> =
            servers.iter().filter(|server| !server.endpoint.is_called()).collect();
        uncalled.dedup_by_key(|server| server.endpoint.qualified_name());
        wiring.try_at(schedule.trust, |wiring| {
            uncalled.into_iter().try_for_each(|server| consumers::generate(wiring, server, &trust))
        })
    })
}

/// Gives the servers of `leaf`, one of `leaves`, its pair.
fn serve(wiring: &mut Wiring, leaf: &Leaf, leaves: &[Leaf]) -> Attempt {
    provider::of(wiring.config).take_over(wiring, leaf, leaves);
    for server in &leaf.servers {
        switches::apply_settings(wiring, server)?;
        mounts::provide(wiring, server, &leaf.secret)?;
        restart_on_renewal(wiring, server, &leaf.secret);
    }
    rbac::grant(wiring, &leaf.servers, &leaf.secret, Earlier::Replaced)?;
    keys::keep_file_names(wiring, &leaf.servers, &leaf.secret)
}

fn move_trust(wiring: &mut Wiring, consumer: &Consumer, trust: &Trust, schedule: &Schedule) {
    let skips = consumer.calls.iter().any(Call::skips_verification);
    wiring.at(if skips { schedule.verify } else { schedule.trust }, |wiring| {
        consumers::trust(wiring, consumer, trust)
    });
    if let Trust::Bundle(_) = trust {
        return;
    }
    if skips && schedule.verify > wiring.terms.stage {
        wiring.at(Stage::First, |wiring| consumers::claim_bundle(wiring, consumer));
        return;
    }
    // A blank bundle goes with whatever used to fill it in after each apply.
    let blank = if skips { schedule.verify } else { Stage::First };
    for (due, is_blank) in [(blank, true), (schedule.unpin, false)] {
        wiring.at(due, |wiring| {
            consumers::release_bundles(wiring, consumer, &|call| call.lacks_bundle() == is_blank)
        });
    }
}

/// Takes away the vendor's objects and annotations that held or asked for the old certificate.
fn retire_maker(wiring: &mut Wiring, server: &Server) {
    let topology = wiring.topology;
    if let (Maker::ServiceCa, Some(service)) = (server.maker, server.endpoint.service) {
        let description = "no longer asks the service CA";
        wiring.edit(Verb::Remove, service, description, &server.made_by, |draft| {
            SERVICE_CA_ANNOTATIONS.iter().for_each(|key| annotate(draft, key, None));
        });
    }
    let named =
        |name: &str| topology.install.resolve(Kind::Secret, server.endpoint.namespace, name);
    let unused = product::obsolete_secrets(wiring, server).into_iter();
    // A blank Secret that the user fills would be pruned with what they put there.
    let own = server.pair.secret.filter(|_| !old_secret::stays(server));
    let secrets = [own, server.ca_secret()].into_iter().flatten().filter_map(named);
    let all = unused.chain(secrets).chain(server.leaf().map(|leaf| leaf.object));
    wiring.changes.retire(all.filter(|object| !object.is_own()), &server.made_by);
}

/// Asks Reloader to roll the server's pods when `secret` changes.
pub fn restart_on_renewal(wiring: &mut Wiring, server: &Server, secret: &str) {
    let asked = server.endpoint.workload().filter(|_| wiring.config.restart_on_renewal);
    let Some(workload) = asked else { return };
    let because = Conclusion::configured("restartOnRenewal");
    wiring.edit(Verb::Edit, workload.object, "restarts on renewal", &because, |draft| {
        let listed = draft["metadata"]["annotations"][RELOAD_ANNOTATION].text().to_owned();
        if listed.split(',').all(|name| name.trim() != secret) {
            let all = format!("{listed},{secret}");
            annotate(draft, RELOAD_ANNOTATION, Some(all.trim_start_matches(',')));
        }
    });
}
