//! A whole ticket in each kind of unusual repository.

use std::fs;

use anyhow::{Context, Result, ensure};

use super::Trial;
use super::shop::{FILES, STAGES, Shop, Stage, write};

const POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:0000000000000000000000000000000000000000000000000000000000000001\nsize 9\n";

type Oddity = fn(&mut Shop) -> Result<()>;

const ODDITIES: &[(&str, Oddity)] = &[
    ("spaces and other letters", |shop| clone(shop, "café 'an' 日本 $x/my shop", &[])),
    ("a shallow clone", |shop| clone(shop, "shallow/shop", &["--depth=1"])),
    ("a sparse clone", sparse),
    ("a submodule", submodule),
    ("LFS pointers", |shop| {
        push(
            shop,
            &[
                (".gitattributes", "*.bin filter=lfs diff=lfs merge=lfs -text\n"),
                ("src/cart.bin", POINTER),
            ],
        )
    }),
    ("a detached HEAD", |shop| git(shop, &["switch", "--detach", "HEAD^"])),
    ("a base that is not main", other_base),
    ("no commit", no_commit),
];

pub(super) fn run(trial: &mut Trial) -> Result<String> {
    for (name, make) in ODDITIES {
        let mut shop = Shop::new(trial, &[])?;
        push(&shop, &[("docs/apart.md", "Far from the work.\n")])?;
        make(&mut shop).and_then(|()| shop.work("SHOP-1", &STAGES)).context(*name)?;
    }
    Ok(format!("a whole ticket in each of {} repositories", ODDITIES.len()))
}

fn git(shop: &Shop, arguments: &[&str]) -> Result<()> {
    shop.git(&shop.checkout, arguments);
    Ok(())
}

fn push(shop: &Shop, files: &[(&str, &str)]) -> Result<()> {
    shop.project.commit(files);
    git(shop, &["push", "origin", "main"])
}

fn origin(shop: &Shop) -> String {
    format!("file://{}", shop.project.beside("origin.git").display())
}

fn clone(shop: &mut Shop, folder: &str, options: &[&str]) -> Result<()> {
    let (origin, checkout) = (origin(shop), shop.project.beside(folder));
    let identity = ["--config=user.name=Test", "--config=user.email=test@example.com"];
    git(shop, &[&["clone", &origin, &checkout.to_string_lossy()], options, &identity].concat())?;
    shop.checkout = checkout;
    Ok(())
}

/// It lacks the content of what it leaves out, too.
fn sparse(shop: &mut Shop) -> Result<()> {
    shop.git(&shop.project.beside("origin.git"), &["config", "uploadpack.allowFilter", "true"]);
    clone(shop, "sparse/shop", &["--sparse", "--filter=blob:none"])?;
    git(shop, &["sparse-checkout", "set", "--sparse-index", "src", "tests"])
}

fn submodule(shop: &mut Shop) -> Result<()> {
    git(
        shop,
        &["-c", "protocol.file.allow=always", "submodule", "add", &origin(shop), "vendor/tea"],
    )?;
    push(shop, &[])
}

fn other_base(shop: &mut Shop) -> Result<()> {
    shop.git(&shop.project.beside("origin.git"), &["branch", "--move", "main", "release/2.x"]);
    clone(shop, "other/shop", &[])
}

fn no_commit(shop: &mut Shop) -> Result<()> {
    fs::remove_dir_all(shop.project.beside("origin.git"))?;
    git(shop, &["init", "--bare", "--initial-branch=main", "../origin.git"])?;
    clone(shop, "empty/shop", &[])?;
    Stage::Do.prepare(shop, "SHOP-1")?;
    let said = shop.say(&["do", "SHOP-1"])?;
    ensure!(said.text.contains("Make a first commit"), "{said:?}");
    FILES.iter().try_for_each(|(name, text)| write(&shop.checkout.join(name), text))?;
    [&["add", "--all"][..], &["commit", "--message=Start"], &["push", "origin", "HEAD:main"]]
        .iter()
        .try_for_each(|it| git(shop, it))
}
