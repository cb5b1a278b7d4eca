use insta::assert_snapshot;

use crate::check;

#[test]
fn declarations_and_docs() {
    let source = r#"
// Package kiln fires pots.
// And more.
package kiln

import (
	"fmt"
	"io"
)

const (
	// Limit is in degrees.
	Limit = 1300
	low, high = 1, 2
)

var ErrWet = errors.New("wet")

// Kiln holds pots.
type Kiln[T any] struct {
	Heat int `json:"heat"` // degrees
	fuel Fuel
}

type Firer interface {
	Fire(pot Pot) error
}
type Cone = int

// Light lights it.
//
//go:noinline
func (k *Kiln[T]) Light(
	fuel Fuel,
	out io.Writer,
) (bool, error) {
	return true, nil
}

func cool() { wait() }
"#;
    assert_snapshot!(check("a.go", source), @r#"
    // Package kiln fires pots.
    package kiln
    import("fmt"
    "io")
    const(
    // Limit is in degrees.
    Limit=1300
    low,high=1,2)
    var ErrWet=errors.New("wet")
    // Kiln holds pots.
    type Kiln[T any]struct{
    Heat int `json:"heat"`
    fuel Fuel}
    type Firer interface{
    Fire(pot Pot)error}
    type Cone=int
    // Light lights it.
    //go:noinline
    func(k*Kiln[T])Light(fuel Fuel,out io.Writer,)(bool,error){L32-37}
    func cool(){L39}
    ---
    Constant Limit 10..=12
    Constant low 13..=13
    Constant high 13..=13
    Constant ErrWet 16..=16
    Type Kiln 19..=22
    Type Firer 24..=26
    Function Firer::Fire 25..=25
    Type Cone 27..=27
    Function Kiln::Light 32..=37
    Function cool 39..=39
    "#);
}

#[test]
fn a_comment_apart_from_a_declaration_is_no_doc() {
    let source = r#"
// Copyright the potters.

//go:build unix

package kiln

var cones = map[string]int{
	"six, in oxidation": 1222,
	"ten, in reduction": 1285,
	"four, for bisque": 1063,
}

var hook = func(n int) error { return nil }
"#;
    assert_snapshot!(check("a.go", source), @"
    //go:build unix
    package kiln
    var cones=…L7-11
    var hook=func(n int)error{L13}
    ---
    Constant cones 7..=11
    Constant hook 13..=13
    ");
}
