//! Brings the shared install up to a commit of the base branch.

use jiff::{SignedDuration, Timestamp};
use pitcrew_ecosystems::{Files, commands, tools};
use pitcrew_sandbox::{
    Access, Mirror, Snapshots, fill_home, find_program, real_path, relocate, users_settings,
};

use super::state::{Movable, Record, SharedInstall, builds, digest, manifests_digest, scripts};
use crate::error::Error;
use crate::runtime::confined::{ConfinedShell, RunSpec};
use crate::runtime::guard::grants;
use crate::runtime::session::SandboxSession;

/// Without a lockfile, or behind a version manager, an install gets old with no file changing.
const MAX_AGE: SignedDuration = SignedDuration::from_hours(24);

/// One update, for the ticket of `session`.
struct Update<'a> {
    shared: &'a SharedInstall,
    session: &'a SandboxSession,
    shell: ConfinedShell,
    snapshots: &'a Snapshots,
    files: Files<'a>,
}

impl SharedInstall {
    /// Installs and builds the snapshot `base` as far as that is due, and gives what is there now. There
    /// is nothing if the project needs neither. The caller must hold the lock.
    pub(super) fn update(
        &self,
        session: &SandboxSession,
        base: &str,
    ) -> Result<Option<Record>, Error> {
        let SandboxSession { workspace, settings, .. } = session;
        let snapshots = &Snapshots::new(workspace.git(), workspace.repo.checkout().clone())?;
        let paths = snapshots.files(base)?;
        let read = |path: &str| snapshots.read(base, path);
        let files = Files::new(&paths, &read);
        let builds = builds(settings, &files, session.shell.has_namespaces());
        if builds.is_empty() && scripts(settings, &files).is_empty() {
            return Ok(None);
        }

        let manifests = manifests_digest(settings, &files);
        let surroundings = surroundings(session, snapshots, &builds)?;
        let last = self.record().load().unwrap_or_default();
        let has_same_dependencies = last.manifests == manifests
            && last.surroundings == surroundings
            && Timestamp::now().duration_since(last.made_at) < MAX_AGE;
        // An install may make files from any source, so one that is to be moved must be of this base.
        if has_same_dependencies && (last.base == base || last.movable.is_none()) {
            return Ok(Some(last));
        }

        // An update that is cut short must not pass for the one before it.
        self.record().save(&Record::default())?;
        fill_home(&self.home, &workspace.git())?;
        let shell = session.shell.clone().with_home(self.home.clone());
        let update = Update { shared: self, session, shell, snapshots, files };
        let copy = snapshots.clean_copy(base, &self.tree(), &[])?;
        snapshots.complete(&copy)?;
        let movable = update.install(&copy)?;
        for line in builds.iter().filter(|_| !has_same_dependencies) {
            // Whatever has been built before a failure is still of use.
            update.run(line, &copy, "the build of the base's dependencies")?;
        }
        let made_at = if has_same_dependencies { last.made_at } else { Timestamp::now() };
        let record = Record { manifests, surroundings, made_at, base: base.to_owned(), movable };
        self.record().save(&record)?;
        Ok(Some(record))
    }
}

impl Update<'_> {
    fn install(&self, copy: &Mirror) -> Result<Option<Movable>, Error> {
        let Self { shared, session, snapshots, files, .. } = self;
        let before = snapshots.added_to(copy)?;
        for script in scripts(&session.settings, files) {
            if !self.run(&script, copy, "the install of the base's dependencies")? {
                return Ok(None);
            }
        }
        let is_known = session.settings.setup().is_none() && commands::can_move_installs(files);
        // Only new files are given to a ticket, so it would lack an edit of a tracked one.
        if !is_known || snapshots.is_edited(copy)? {
            return Ok(None);
        }
        let mut products = snapshots.added_to(copy)?;
        let is_cache = |path: &str| tools::is_cache_folder(path.rsplit('/').next().unwrap_or(path));
        products.retain(|path| !before.contains(path) && !is_cache(path));

        let mut places = Vec::from_iter(products.iter().map(|path| shared.tree().join(path)));
        places.push(shared.home.clone());
        let caches = tools::all(|it| it.install_caches).chain(tools::all(|it| it.shared_caches));
        let caches = Vec::from_iter(caches.map(|cache| shared.home.join(cache)));
        let with_paths = relocate::files_naming(&shared.home, &places, &caches);
        Ok(with_paths.map(|with_paths| Movable { products, with_paths }))
    }

    /// Says whether `script` has succeeded.
    fn run(&self, script: &str, copy: &Mirror, label: &str) -> Result<bool, Error> {
        let mut access = Access::default();
        // The audit log records a run's line, and a script is too long for that.
        access.prelude = format!("{script}\n");
        access.is_install = true;
        access.label = Some(label.to_owned());
        access.reach.hosts = commands::registries(&self.files);
        let line = format!("# {label}");
        let (ran, _) =
            self.shell.run(RunSpec { access, ..RunSpec::new("setup", &line, &copy.place) })?;
        Ok(ran.exit_code == Some(0))
    }
}

fn surroundings(
    session: &SandboxSession,
    snapshots: &Snapshots,
    builds: &[String],
) -> Result<String, Error> {
    let SandboxSession { workspace, settings, .. } = session;
    let version = |name: &str| {
        let program = real_path(&find_program(name)?);
        Some(format!("{:?} {program:?}", program.metadata().ok()?.modified().ok()?))
    };
    let granted =
        (grants::are_approved(workspace, settings)?, grants::wanted(workspace, settings)?);
    let programs = commands::programs().filter_map(version);
    // An install may read a file such as `.env`, which is in no commit.
    let included = snapshots.included_files().into_iter().map(|file| {
        let about = workspace.path().join(&file).metadata().ok();
        format!("{file} {:?}", about.map(|it| (it.len(), it.modified().ok())))
    });
    let settings = users_settings().into_iter().chain([format!("{granted:?}")]);
    Ok(digest(programs.chain(builds.iter().cloned()).chain(included).chain(settings)))
}
