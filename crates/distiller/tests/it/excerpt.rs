use insta::assert_snapshot;
use pitcrew_distiller::excerpt;

#[test]
fn a_short_config_file_comes_out_whole() {
    assert_eq!(excerpt("kiln.toml", "\u{feff}[kiln]\r\nheat = 3\r\n"), "[kiln]\nheat = 3\n");
}

#[test]
fn a_long_file_says_what_was_left_out() {
    let expected = "a,b\n".repeat(40) + "[… first 40 of 500 lines shown]\n";
    assert_eq!(excerpt("pots.csv", &"a,b\n".repeat(500)), expected);
}

#[test]
fn long_lines_are_cut_and_the_whole_is_bounded() {
    let shown = excerpt("pots.json", &("é".repeat(5_000) + "\n").repeat(30));
    let lines = ("é".repeat(200) + "…\n").repeat(4);
    assert_eq!(shown, lines + "[… first 4 of 30 lines shown, cut at 200 characters]\n");
}

#[test]
fn markdown_gives_its_headings() {
    let text = "\
---
title: Kiln
---
# Kiln
#hashtag
````sh
```
# a comment
````
Firing
------

---
### Cones
";
    assert_snapshot!(excerpt("README.MD", text), @"
    # Kiln (L4)
    ## Firing (L10)
    ### Cones (L14)
    [… headings only: 3 of 14 lines shown]
    ");
}

#[test]
fn too_many_headings_are_counted() {
    let shown = excerpt("log.md", &"## Day\n\n".repeat(100));
    assert!(shown.ends_with("## Day (L79)\n[… first 40 of 100 headings shown, from 200 lines]\n"));
}

#[test]
fn only_empty_text_gives_an_empty_excerpt() {
    assert_eq!(excerpt("notes.md", "No headings.\n"), "No headings.\n");
    assert_eq!(excerpt("notes.txt", "\u{feff}"), "[only white space]\n");
    assert_eq!(excerpt("notes.txt", ""), "");
}
