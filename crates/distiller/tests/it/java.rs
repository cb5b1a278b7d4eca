use insta::assert_snapshot;

use crate::check;

#[test]
fn declarations_and_annotations() {
    let source = r"
package shed;

import java.util.List;

/**
 * A kiln.
 * Hot.
 */
@Entity
public class Kiln<T extends Pot> extends Oven implements Hot {
    public static final int LIMIT = 1300, LOW = 600;
    private Runnable done = () -> { log(); };
    static { register(); }

    public Kiln(int heat) { this.heat = heat; }

    @Override
    public <R> List<R> fire(
        @Nullable T pot, // dry
        int hours
    ) throws IOException {
        return null;
    }

    private void cool() { rest(); }

    public interface Hot { int MAX = 1; void burn(); }
    enum Cone { SIX(6) { int n() { return 6; } }, TEN; int n() { return 0; } }
    record Pot(int grams) { Pot { check(); } }
    @interface Fired { int value() default 1; }
}
";
    assert_snapshot!(check("a.java", source), @"
    package shed;
    import java.util.List;
    /** A kiln. */
    @Entity
    public class Kiln<T extends Pot>extends Oven implements Hot{
    public static final int LIMIT=1300,LOW=600;
    private Runnable done=()->{L12};
    static{L13}
    public Kiln(int heat){L15}
    @Override
    public<R>List<R>fire(@Nullable T pot,int hours)throws IOException{L17-23}
    private void cool(){L25}
    public interface Hot{int MAX=1;void burn();}
    enum Cone{SIX(6){L28},TEN;int n(){L28}}
    record Pot(int grams){Pot{L29}}
    @interface Fired{int value()default 1;}}
    ---
    Type Kiln 9..=31
    Constant Kiln::LIMIT 11..=11
    Constant Kiln::LOW 11..=11
    Function Kiln::Kiln 15..=15
    Function Kiln::fire 17..=23
    Function Kiln::cool 25..=25
    Type Kiln::Hot 27..=27
    Constant Hot::MAX 27..=27
    Function Hot::burn 27..=27
    Type Kiln::Cone 28..=28
    Function Cone::n 28..=28
    Type Kiln::Pot 29..=29
    Function Pot::Pot 29..=29
    Type Kiln::Fired 30..=30
    ");
}

#[test]
fn an_anonymous_class_is_a_body() {
    let source = r"
class Shed {
    static final Comparator<Pot> BY_SIZE = new Comparator<>() {
        public int compare(Pot a, Pot b) { return 0; }
    };
}
";
    assert_snapshot!(check("a.java", source), @"
    class Shed{
    static final Comparator<Pot>BY_SIZE=new Comparator<>(){L2-4};}
    ---
    Type Shed 1..=5
    Constant Shed::BY_SIZE 2..=4
    ");
}
