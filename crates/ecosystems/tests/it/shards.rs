//! The names of shards, and what a shard's call keeps.

use std::path::Path;

use pitcrew_ecosystems::runners::{Call, Shard};

#[test]
fn a_shard_is_read_shown_and_stored_as_the_same_text() {
    let shard: Shard = "2/8".parse().unwrap();
    assert_eq!((shard.number(), shard.count(), shard.to_string()), (2, 8, "2/8".to_owned()));
    assert_eq!(serde_json::to_string(&shard).unwrap(), r#""2/8""#);
    assert_eq!(serde_json::from_str::<Shard>(r#""2/8""#).unwrap(), shard);
    assert!(serde_json::from_str::<Shard>(r#""9/8""#).is_err());
}

#[test]
fn a_wrong_shard_is_refused_with_its_cause() {
    for (text, cause) in [
        ("2", "not two whole numbers"),
        ("-1/8", "not two whole numbers"),
        ("0/8", "numbered from 1"),
        ("9/8", "greater than the count"),
        ("1/0", "greater than the count"),
        ("1/257", "at most 256"),
    ] {
        let error = text.parse::<Shard>().unwrap_err().to_string();
        assert!(error.contains(cause) && error.ends_with("as in `2/8`"), "{error}");
    }
}

#[test]
fn only_the_call_of_a_shard_loses_its_share_and_its_home() {
    let line = |first: &str| {
        let words =
            "jest\0/me/shop\0jest\0--shard=2/8\0--part\0hash:2/8\0/me/a\0/menu\0/me/shop/b\0";
        let call = Call::read(words, first, first, Path::new("/me/shop")).unwrap();
        call.narrowed(&[], Path::new("/copy"), &[]).replace('\'', "")
    };
    assert_eq!(
        line("HOME=/me\0PITCREW_SHARD=2/8\0"),
        r#"cd /copy/ && jest "$HOME"/a /menu /copy/b"#
    );
    assert_eq!(
        line("HOME=/me\0"),
        "cd /copy/ && jest --shard=2/8 --part hash:2/8 /me/a /menu /copy/b"
    );
}
