//! The uses of a pair's files, and of the variables that are filled from its Secret.

use super::ledger::{Judgement, Ledger, stop};
use super::old_pair::{ONLY_SIGNS_THE_PAIR, OldPair};
use crate::change::{Harm, Standing};
use crate::diagnostic::Evidence;
use crate::evidence::copies::Copies;
use crate::evidence::lexicon::{self, Reading};
use crate::evidence::paths::{self, EXISTENCE, NamedPath};
use crate::evidence::secrets::is_monitor;
use crate::evidence::{pair_settings, text};
use crate::hash::HashSet;
use crate::k8s::secret::Part;
use crate::k8s::{Container, Kind, Mount, Object, SecretSource, Workload};
use crate::path::{clean_path, parent_dir};
use crate::proof::comparison::Move;
use crate::topology::Maker;
use crate::yaml::Node;

const ONLY_COPIES: Standing = Standing::Works("it only copies the file");
const OWN_SECRET: &str = "give that use a Secret of its own";

pub fn enter(ledger: &mut Ledger, pairs: &[OldPair]) {
    let after = ledger.comparison.after;
    for pair in pairs {
        pair.moves.iter().for_each(|moved| scratch_files(ledger, pair, moved));
        let Some(secret) = pair.new_secret else { continue };
        let dropped = pair.dropped_keys();
        for (workload, source) in after.facts.secrets.volumes(pair.namespace, secret) {
            Volume { pair, dropped: &dropped, workload, source, copies: Copies::of(workload) }
                .enter(ledger);
        }
        for reference in after.facts.secrets.key_references(pair.namespace, secret) {
            let evidence = Evidence::at(reference.reader, reference.node, "it reads the Secret");
            let judgement = judge_key(pair, reference.reader, reference.node, reference.key);
            ledger.enter(pair.cause, reference.reader, evidence, judgement);
        }
    }
}

/// That `user` does `what` with a key which nothing will write.
fn lost(pair: &OldPair, user: &Object, what: String) -> Judgement {
    let secret = pair.new_secret.unwrap_or_default();
    let reason =
        format!("{user} {what}, but Secret {secret} would hold only tls.crt, tls.key and ca.crt");
    stop(Harm::Certain, reason, "have it use one of those, or another Secret")
}

/// Judges the field `reference` of `reader`, which reads `key` or else all keys.
fn judge_key(pair: &OldPair, reader: &Object, reference: &Node, key: Option<&str>) -> Judgement {
    let unexplained = |what: &str| {
        let reason = format!("{reader} reads {what}, and nothing shows what for");
        stop(Harm::Possible, reason, OWN_SECRET)
    };
    let Some(key) = key else { return unexplained("all keys of its Secret with envFrom") };
    let Some(part) = Part::of_issued_key(key) else {
        return lost(pair, reader, format!("reads the key `{key}`"));
    };
    let containers = Workload::new(reader).all_containers();
    let variable = containers.filter(|_| Kind::WORKLOADS.contains(&reader.kind)).find_map(|one| {
        let is_filled =
            |entry: &&Node| std::ptr::eq(&entry["valueFrom"]["secretKeyRef"], reference);
        Some((one, one.node["env"].items().iter().find(is_filled)?["name"].text()))
    });
    match (part, variable) {
        (Part::Ca, Some((container, name))) => pair.judge_trust(container, name),
        (Part::Ca, None) if is_monitor(reader) => Ok(Standing::Works("it gets the new CA")),
        (Part::Ca, None) if pair.is_self_made => Ok(ONLY_SIGNS_THE_PAIR),
        (_, Some((container, name))) => {
            match lexicon::reading(name, &text::product_words(container)) {
                Reading::Serving | Reading::Webhook if pair.is_part(container) => {
                    Ok(Standing::Serves)
                }
                reading => not_serving(reader, part.noun(), name, reading),
            }
        }
        (_, None) => unexplained(&format!("its {}", part.noun())),
    }
}

/// That `user` has the certificate, the key or their directory, and is not shown to serve with it.
fn not_serving(user: &Object, what: &str, label: &str, reading: Reading) -> Judgement {
    let (harm, doubt) = match reading {
        Reading::OtherUse => (Harm::Certain, "which a new pair would not do for"),
        _ => (Harm::Possible, "and nothing shows that a new pair would do for that"),
    };
    stop(harm, format!("{user} also uses its {what} as `{label}`, {doubt}"), OWN_SECRET)
}

/// A volume of the new Secret, in the output.
struct Volume<'v, 'c> {
    pair: &'v OldPair<'c>,
    dropped: &'v HashSet<String>,
    workload: Workload<'c>,
    source: SecretSource<'c>,
    /// Whoever opens a copy of one of its files uses that file.
    copies: Copies<'c>,
}

/// What a path leads to in a [`Volume`].
#[derive(Clone, Copy, PartialEq)]
enum Entry {
    File(Part),
    Directory,
    /// The old Secret had it, or may have.
    Missing,
    /// It never came from the Secret.
    Foreign,
}

/// A path in a [`Volume`] that a container is given.
struct Naming {
    named: NamedPath,
    entry: Entry,
    reading: Reading,
}

impl<'c> Volume<'_, 'c> {
    fn enter(&self, ledger: &mut Ledger) {
        let (pair, object) = (self.pair, self.workload.object);
        // The kubelet does not start a pod whose `items` name a key that the Secret lacks.
        let is_lost = |item: &&Node| Part::of_issued_key(item["key"].text()).is_none();
        if let Some(item) = self.source.items().iter().find(is_lost) {
            let judgement = lost(pair, object, format!("mounts the key `{}`", item["key"].text()));
            let evidence = Evidence::at(object, item, "the volume lists it");
            return ledger.enter(pair.cause, object, evidence, judgement);
        }
        for container in self.workload.all_containers() {
            let mut mounts = container.mounts().filter(|mount| {
                self.is_behind(mount) || self.copies.bring_to(mount, self.source.volume_index)
            });
            let Some(first) = mounts.next() else { continue };
            let namings = self.namings(ledger, container, &first);
            for naming in &namings {
                let judgement = self.judge(container, naming, &namings);
                ledger.enter(pair.cause, object, naming.named.evidence.clone(), judgement);
            }
            for mount in [first].into_iter().chain(mounts) {
                let entry = self.entry(container, &mount.path);
                let judgement = match entry {
                    Some(Entry::Missing) => lost(pair, object, format!("opens {}", mount.path)),
                    _ if namings.iter().any(|it| mount.file(&it.named.path).is_some()) => continue,
                    _ if self.copies.are_made_by(container) => Ok(ONLY_COPIES),
                    _ => self.judge_unnamed(container, &mount, entry),
                };
                let fact = format!("{container} mounts it at {}", mount.path);
                ledger.enter(pair.cause, object, Evidence::at(object, mount.node, fact), judgement);
            }
        }
    }

    fn is_behind(&self, mount: &Mount) -> bool {
        mount.volume_index == self.source.volume_index
    }

    /// `None` if `path` is not in the volume.
    fn entry(&self, container: Container, path: &str) -> Option<Entry> {
        let original = self.copies.original(container, path);
        let (container, path) = original.as_ref().map_or((container, path), |(by, at)| (*by, at));
        let mount = container.mount_of(path).filter(|mount| self.is_behind(mount))?;
        let file = mount.file(path)?;
        let is_below = |item: &Node| item["path"].text().starts_with(&format!("{file}/"));
        // A file of a projected volume may come from another of its sources.
        let is_alone = mount.volume["projected"]["sources"].items().len() <= 1;
        let is_known = matches!(self.pair.moves[0].before.maker, Maker::Inline(_));
        Some(match self.source.key_of(&file).and_then(Part::of_issued_key) {
            Some(part) => Entry::File(part),
            None if file.is_empty() || self.source.items().iter().any(is_below) => Entry::Directory,
            None if self.dropped.contains(&file) || Part::of_issued_key(&file).is_some() => {
                Entry::Missing
            }
            None if is_alone && !is_known => Entry::Missing,
            None => Entry::Foreign,
        })
    }

    /// The paths in the volume that `container` is given. A bare name is looked for in `mount`.
    fn namings(&self, ledger: &Ledger, container: Container, mount: &Mount) -> Vec<Naming> {
        let is_wanted = |path: &str| !path.contains('/') || self.entry(container, path).is_some();
        let product = text::product_words(container);
        let naming = |mut named: NamedPath| {
            if !named.path.contains('/') {
                let directory = directory_for(container, &named.label, mount)?;
                named.path = format!("{directory}/{}", named.path);
            }
            let entry = self.entry(container, &named.path).filter(|it| *it != Entry::Foreign)?;
            Some(Naming { reading: lexicon::reading(&named.label, &product), named, entry })
        };
        let all = paths::named(ledger.comparison.after.install, container, is_wanted);
        all.into_iter().filter_map(naming).collect()
    }

    fn judge(&self, container: Container, naming: &Naming, all: &[Naming]) -> Judgement {
        let (pair, object) = (self.pair, self.workload.object);
        let Naming { named: NamedPath { path, label, .. }, entry, reading } = naming;
        let has = |name: &str, part| {
            self.entry(container, &format!("{path}/{name}")) == Some(Entry::File(part))
        };
        let what = match *entry {
            Entry::Missing | Entry::Foreign => return lost(pair, object, format!("opens {path}")),
            _ if self.copies.are_made_by(container) => return Ok(ONLY_COPIES),
            _ if label == EXISTENCE => return Ok(Standing::Works("it only looks for the file")),
            _ if let Some(vouched) = pair.voucher(container, label) => return Ok(vouched),
            Entry::File(Part::Ca) => return pair.judge_trust(container, label),
            // Whoever trusts the leaf itself would refuse it after each renewal.
            Entry::File(part) if lexicon::says_ca(label) => {
                return not_serving(object, part.noun(), label, Reading::Unknown);
            }
            Entry::File(part) => part.noun(),
            Entry::Directory if self.has_only_ca() => return pair.judge_trust(container, label),
            Entry::Directory
                if *reading == Reading::Monitoring
                    && !Part::ALL[..2].iter().all(|&part| has(part.issued_key(), part)) =>
            {
                return lost(pair, object, format!("opens tls.crt and tls.key in {path}"));
            }
            Entry::Directory => "pair's directory",
        };
        match reading {
            _ if !pair.is_part(container) => not_serving(object, what, label, *reading),
            Reading::Serving => Ok(Standing::Serves),
            Reading::Webhook
                if !all.iter().any(|it| it.entry == *entry && it.reading == Reading::Serving) =>
            {
                Ok(Standing::Serves)
            }
            Reading::Monitoring => Ok(Standing::Works("another listener presents the new pair")),
            Reading::Bare if is_filled_in(container, label) => {
                Ok(Standing::Works("it only stands for the path in other settings"))
            }
            Reading::Bare | Reading::Unknown if self.is_only_way(container, naming, all) => {
                Ok(Standing::Serves)
            }
            _ => not_serving(object, what, label, *reading),
        }
    }

    /// Whether a server could find the file in no other way, so that `naming` must be how it does.
    fn is_only_way(&self, container: Container, naming: &Naming, all: &[Naming]) -> bool {
        let count = |entry| {
            let is_use = |other: &&Naming| other.entry == entry && other.named.label != EXISTENCE;
            all.iter().filter(is_use).count()
        };
        let [certs, keys, directories] =
            [Entry::File(Part::Cert), Entry::File(Part::Key), Entry::Directory].map(count);
        let server = self.pair.server(container).unwrap_or(self.pair.moves[0]).after;
        let has_default = server.pair.is_at_default_path()
            || server.endpoint.recipe.is_some_and(|recipe| recipe.cert_file.is_some());
        let is_bare = naming.reading == Reading::Bare;
        count(naming.entry) == 1
            && match naming.entry {
                Entry::Directory => certs + keys == 0 && (is_bare || !has_default),
                _ if is_bare => certs > 0 && keys > 0,
                _ => certs > 0 && keys > 0 && directories == 0 && !has_default,
            }
    }

    fn has_only_ca(&self) -> bool {
        let items = self.source.items();
        !items.is_empty() && items.iter().all(|item| item["key"].text() == Part::Ca.issued_key())
    }

    /// Judges a mount of `entry` in which its container names nothing.
    fn judge_unnamed(
        &self,
        container: Container,
        mount: &Mount,
        entry: Option<Entry>,
    ) -> Judgement {
        let (pair, object) = (self.pair, self.workload.object);
        let server = pair.server(container);
        let own = server.into_iter().flat_map(|it| [&it.before.pair.mount, &it.after.pair.mount]);
        // A second mount is for something else, unless its path says that it is for serving too.
        let is_second = own.flatten().map(|own| own.directory() != mount.directory()).min()
            == Some(true)
            && !lexicon::suggests_listener(&mount.path);
        if server.is_some() && !is_second {
            return Ok(Standing::Serves);
        }
        if entry == Some(Entry::File(Part::Ca)) || self.has_only_ca() {
            return pair.judge_trust(container, "a mounted file");
        }
        if pair.is_part(container) && !is_second {
            return Ok(Standing::Works(
                "it is a part of the server's product, and gets the new pair",
            ));
        }
        let reason = format!("{object} mounts its private key too, and nothing shows what for");
        stop(Harm::Possible, reason, OWN_SECRET)
    }
}

/// Whether the kubelet fills the variable `name` into the command of `container`.
fn is_filled_in(container: Container, name: &str) -> bool {
    let mut words = ["command", "args"].into_iter().flat_map(|list| container.node[list].strings());
    words.any(|word| word.contains(&format!("$({name})")))
}

/// The directory of a file that `label` gives by its bare name: that of a setting for the same
/// purpose, as `--metrics-cert-path` is to `--metrics-cert-name`, or else the pair's. `None` if the
/// label is a mere word of a command or a file, and speaks of no certificate.
fn directory_for(container: Container, label: &str, mount: &Mount) -> Option<String> {
    let is_setting = container.settings().iter().any(|setting| setting.name == label);
    let sibling = container.settings().iter().find_map(|setting| {
        let path = setting.value.as_deref().filter(|path| path.starts_with('/'))?;
        (lexicon::share_purpose(label, &setting.name) && !lexicon::is_pem_file(path))
            .then(|| clean_path(path))
    });
    (is_setting || lexicon::says_part_of_pair(label))
        .then(|| sibling.unwrap_or_else(|| mount.directory().into()))
}

/// The certificates that a server or its init container wrote into its pod, and will not any more.
fn scratch_files(ledger: &mut Ledger, pair: &OldPair, moved: &Move) {
    let (Some(was), Some(server)) =
        (moved.before.endpoint.backend(), moved.after.endpoint.backend())
    else {
        return;
    };
    let settings = pair_settings::all(was).into_iter().filter(|named| named.part.is_none());
    let opened = moved.before.pair.files().map(|(_, file)| parent_dir(&file.path));
    let mut directories: Vec<_> = settings.map(|named| named.path).chain(opened).collect();
    directories.retain(|path| pair.old_secret.is_none() && path.starts_with('/'));
    // Another container may mount the same volume at another path.
    let place = |container: Container, path: &str| match container.mount_of(path) {
        Some(mount) if mount.is_empty_dir() => {
            Some(clean_path(&format!("{}/{}", mount.node["name"].text(), mount.file(path)?)))
        }
        Some(_) => None,
        None => (container.key() == server.key()).then(|| clean_path(path)),
    };
    let places: Vec<_> = directories.iter().filter_map(|path| place(server, path)).collect();
    for container in server.workload.all_containers().filter(|_| !places.is_empty()) {
        let is_stale = |path: &str| {
            lexicon::is_pem_file(path)
                && place(container, parent_dir(path)).is_some_and(|it| places.contains(&it))
        };
        for named in paths::named(ledger.comparison.after.install, container, is_stale) {
            let (object, path) = (server.workload.object, named.path);
            let reason = format!("{object} opens {path}, which nothing would write any more");
            let judgement = stop(Harm::Certain, reason, "have it do without that file");
            ledger.enter(pair.cause, object, named.evidence, judgement);
        }
    }
}
