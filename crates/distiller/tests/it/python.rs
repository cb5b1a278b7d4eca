use insta::assert_snapshot;

use crate::check;

#[test]
fn declarations_decorators_and_docstrings() {
    let source = r#"
#!/usr/bin/env python
"""Kilns.

More.
"""
import os
from a import (
    b,  # why
    c,
)
__all__ = ["Kiln", "fire"]
LIMIT: int = 1300
type Shelf[T] = list[T]

@register("kiln")
@dataclass
class Kiln(Oven):
    """
    A kiln.

    Hot.
    """
    heat: int = 0

    @property
    async def light(
        self,
        fuel: Fuel = None,  # dry
    ) -> bool:
        # A remark.
        """Lights it.

        Slowly."""
        def nested(): pass
        return True

    def _cool(self):
        # Slowly.
        wait()

if TYPE_CHECKING:
    from x import Y
else:
    def fire(pot): ...
if __name__ == "__main__":
    fire(1)
"#;
    assert_snapshot!(check("a.py", source), @r#"
    """Kilns."""
    import os
    from a import (b, c,)
    __all__ = ["Kiln", "fire"]
    LIMIT: int = 1300
    type Shelf[T] = list[T]
    @register("kiln")
    @dataclass
    class Kiln(Oven):
     """A kiln."""
     heat: int = 0
     @property
     async def light(self, fuel: Fuel = None,) -> bool:
      """Lights it."""…L25-35
     def _cool(self): …L37-39
    if TYPE_CHECKING:
     from x import Y
    else:
     def fire(pot): …L44
    if __name__ == "__main__": …L46
    ---
    Constant LIMIT 12..=12
    Type Shelf 13..=13
    Type Kiln 15..=39
    Function Kiln::light 25..=35
    Function Kiln::_cool 37..=39
    Function fire 44..=44
    "#);
}

#[test]
fn what_the_grammar_cannot_follow_is_kept() {
    let source = r"
def before():
    one()

def broken():
    return = = 1

def after():
    two()
";
    assert_snapshot!(check("a.py", source), @"
    def before(): …L1-2
    def broken():
     return = = 1 # unparsed, kept as written: L5
    def after(): …L7-8
    ---
    Function before 1..=2
    Function broken 4..=5
    Function after 7..=8
    unparsed 5..=5
    ");
}

#[test]
fn only_a_leading_string_is_a_docstring() {
    let source = r#"
def quoted():
    r'''Reads \d.

    More.'''

def late():
    work()
    "Not a docstring."

SEP = ",  "
from numpy import where
first, _second = 1, 2
"#;
    assert_snapshot!(check("a.py", source), @r#"
    def quoted():
     r'''Reads \d.'''…L1-4
    def late(): …L6-8
    SEP = ",  "
    from numpy import where
    first, _second = 1, 2
    ---
    Function quoted 1..=4
    Function late 6..=8
    Constant SEP 10..=10
    Constant first 12..=12
    Constant _second 12..=12
    "#);
}
