use insta::assert_snapshot;

use crate::check;

#[test]
fn declarations_properties_and_annotations() {
    let source = r"
package shed

import java.io.File

const val LIMIT = 1300
typealias Shelf = List<Pot>

/**
 * A kiln.
 */
@Entity
class Kiln<T : Pot>(val fuel: Fuel) : Oven() {
    private var heat = 0
    val isHot: Boolean
        get() = heat > 600
    val log by lazy { start() }

    init { register() }

    constructor() : this(Gas) { warm() }

    @Throws(IOException::class)
    suspend fun fire(
        pot: T,
        hours: Int = 8,
    ): Boolean {
        return true
    }

    companion object {
        fun cold() = Kiln<Pot>()
    }
}

interface Hot {
    fun burn()
}
object Shed {
    internal fun Pot.sweep() { dust() }
}
enum class Glaze { MATT, GLOSS }
";
    assert_snapshot!(check("a.kt", source), @"
    package shed
    import java.io.File
    const val LIMIT=1300
    typealias Shelf=List<Pot>
    /** A kiln. */
    @Entity
    class Kiln<T:Pot>(val fuel:Fuel):Oven(){
    private var heat=0
    val isHot:Boolean
    get()=…L15
    val log by lazy{L16}
    init{L18}
    constructor():…L20{L20}
    @Throws(IOException::class)
    suspend fun fire(pot:T,hours:Int=8,):Boolean{L22-28}
    companion object{
    fun cold()=…L31}}
    interface Hot{
    fun burn()}
    object Shed{
    internal fun Pot.sweep(){L39}}
    enum class Glaze{MATT,GLOSS}
    ---
    Constant LIMIT 5..=5
    Type Shelf 6..=6
    Type Kiln 11..=33
    Function Kiln::constructor 20..=20
    Function Kiln::fire 22..=28
    Function Kiln::cold 31..=31
    Type Hot 35..=37
    Function Hot::burn 36..=36
    Type Shed 38..=40
    Function Shed::sweep 39..=39
    Type Glaze 41..=41
    ");
}

#[test]
fn what_the_grammar_cannot_follow_is_kept() {
    let source = r"
fun before() { one() }
fun broken() {
    val = = 1
}
fun after() { two() }
";
    assert_snapshot!(check("a.kt", source), @"
    fun before(){L1}
    fun broken() { // unparsed, kept as written: L2-5
        val = = 1
    }
    fun after() { two() }
    ---
    Function before 1..=1
    unparsed 2..=5
    ");
}
