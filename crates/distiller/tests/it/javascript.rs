use insta::assert_snapshot;

use crate::check;

#[test]
fn commonjs_exports() {
    let source = r"
#!/usr/bin/env node
const { join } = require('node:path')
exports.fire = function (pot) { burn(pot) }
module.exports.cool = (pot) => wait(pot)
exports.LIMIT = 1300
Kiln.prototype.light = function () { spark() }
module.exports = {
  glaze(pot) { dip(pot) },
  trim: function (pot) { cut(pot) },
}
";
    assert_snapshot!(check("a.cjs", source), @"
    #!/usr/bin/env node
    const{join}=require('node:path')
    exports.fire=function(pot){L3}
    module.exports.cool=(pot)=>…L4
    exports.LIMIT=1300
    Kiln.prototype.light=function(){L6}
    module.exports={glaze(pot){L8},trim:function(pot){L9},}
    ---
    Function fire 3..=3
    Function cool 4..=4
    Constant LIMIT 5..=5
    Function Kiln::light 6..=6
    Function glaze 8..=8
    Function trim 9..=9
    ");
}

#[test]
fn a_long_list_of_exports_is_kept() {
    let source = r"
module.exports = {
  wedgeTheClay, centreOnTheWheel, pullUpTheWalls, trimTheFoot, dryUnderPlastic, fireToBisque,
}
";
    assert_snapshot!(check("a.js", source), @"
    module.exports={wedgeTheClay,centreOnTheWheel,pullUpTheWalls,trimTheFoot,dryUnderPlastic,fireToBisque,}
    ---
    ");
}

#[test]
fn components_and_classes() {
    let source = r"
export default memo(function Shelf({ pots }) {
  return <ul>{pots.map((pot) => <li>{pot}</li>)}</ul>
})
export const Kiln = class extends Oven {
  #heat = 0
  open = () => { this.#heat = 0 }
  get heat() { return this.#heat }
}
";
    assert_snapshot!(check("a.jsx", source), @"
    export default memo(function Shelf({pots}){L1-3})
    export const Kiln=class extends Oven{
    #heat = 0
    open=()=>{L6}
    get heat(){L7}}
    ---
    Function default 1..=3
    Type Kiln 4..=8
    Function Kiln::open 6..=6
    Function Kiln::heat 7..=7
    ");
}

#[test]
fn statements_lose_their_bodies() {
    let source = r"
app.get('/pots', async (request) => {
  const nested = () => {}
})
if (main) {
  function hidden() {}
}
for (let i = 0; i < 3; i++) { warm(i) }
for (const pot of pots) { fire(pot) }
";
    assert_snapshot!(check("a.mjs", source), @"
    app.get('/pots',async(request)=>{L1-3})
    if(main){L4-6}
    for(let i=0;i<3;i++){L7}
    for(const pot of pots){L8}
    ---
    ");
}
