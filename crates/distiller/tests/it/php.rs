use insta::assert_snapshot;

use crate::check;

#[test]
fn declarations_and_attributes() {
    let source = r"
<?php
namespace Shed;

use Clay\Pot;

const LIMIT = 1300;

/**
 * A kiln.
 */
#[Entity]
final class Kiln extends Oven implements Hot
{
    use Heats;
    public const LOW = 600;
    private int $heat = 0;

    #[Route('/fire')]
    public function fire(
        Pot $pot, // dry
        int $hours = 8,
    ): bool {
        return true;
    }

    private function cool() { rest(); }
}

interface Hot { public function burn(): void; }
enum Glaze: string { case Matt = 'matt'; }
if (!function_exists('sweep')) {
    function sweep() { dust(); }
}
$twice = fn($n) => 2 * $n;
";
    assert_snapshot!(check("a.php", source), @r"
    <?php
    namespace Shed;
    use Clay\Pot;
    const LIMIT=1300;
    /** A kiln. */
    #[Entity]final class Kiln extends Oven implements Hot{
    use Heats;
    public const LOW=600;
    private int $heat=0;
    #[Route('/fire')]public function fire(Pot $pot,int $hours=8,):bool{L18-24}
    private function cool(){L26}}
    interface Hot{public function burn():void;}
    enum Glaze:string{case Matt='matt';}
    if(!function_exists('sweep')){
    function sweep(){L32}}
    $twice=fn($n)=>…L34;
    ---
    Module Shed 2..=2
    Constant LIMIT 6..=6
    Type Kiln 11..=27
    Constant Kiln::LOW 15..=15
    Function Kiln::fire 18..=24
    Function Kiln::cool 26..=26
    Type Hot 29..=29
    Function Hot::burn 29..=29
    Type Glaze 30..=30
    Function sweep 32..=32
    ");
}

#[test]
fn code_within_html() {
    let source = r"
<h1>Pots,  fired</h1>
<?php function shelf(array $pots) { ?>
  <ul></ul>
<?php } ?>
";
    assert_snapshot!(check("a.php", source), @"
    <h1>Pots,  fired</h1>
    <?php function shelf(array $pots){L2-4}?>
    ---
    Function shelf 2..=4
    ");
}
