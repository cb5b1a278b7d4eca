use insta::assert_snapshot;

use crate::check;

#[test]
fn signatures_and_overloads() {
    let source = r#"
/// <reference types="node" />
/**
 * @module
 * Kilns.
 */
import { a, /* unused */ b } from './ab'

/** Fires one. */
export function fire(pot: Pot): void
export function fire<T extends { id: string }>(
  pots: T[], // in order
  options: { done(): void } = DEFAULTS
): void {
  function nested() {}
} // fire
export default async function* () { yield 1 }
"#;
    assert_snapshot!(check("a.ts", source), @r#"
    /// <reference types="node" />
    /** Kilns. */
    import{a,b}from './ab'
    /** Fires one. */
    export function fire(pot:Pot):void
    export function fire<T extends{id:string}>(pots:T[],options:{done():void}=DEFAULTS):void{L10-15}
    export default async function*(){L16}
    ---
    Function fire 9..=9
    Function fire 10..=15
    Function default 16..=16
    "#);
}

#[test]
fn arrow_functions() {
    let source = r"
export const double = (n: number): number => n * 2
export const guard =
  (role: Role) =>
  async (c: Context): Promise<void> => {
    const nested = () => {}
  }
export const Card = memo(forwardRef<Ref, Props>((props, ref) => {
  return <div ref={ref} />
}))
export const cast = ((a) => { use(a) }) as Handler
const ids = pots.map((pot) => pot.id), later = () => <p>soon</p>
";
    assert_snapshot!(check("a.tsx", source), @"
    export const double=(n:number):number=>…L1
    export const guard=(role:Role)=>async(c:Context):Promise<void>=>{L4-6}
    export const Card=memo(forwardRef<Ref,Props>((props,ref)=>{L7-9}))
    export const cast=((a)=>{L10})as Handler
    const ids=pots.map((pot)=>…L11),later=()=>…L11
    ---
    Function double 1..=1
    Function guard 2..=6
    Function Card 7..=9
    Function cast 10..=10
    Constant ids 11..=11
    Function later 11..=11
    ");
}

#[test]
fn classes_and_decorators() {
    let source = r"
/** A kiln. */
@Injectable({ scope: 'shed' })
export abstract class Kiln<T> extends Oven<T> implements Hot {
  @Input() heat = 0
  static { register(Kiln) }
  onDone = (pot: T): void => {
    log(pot)
  }
  constructor(@Inject(FUEL) private fuel: Fuel) { super() }
  /**
   * Lights it.
   * @throws when wet
   */
  @Get('/light')
  @Auth()
  async light(): Promise<void> { await this.fuel }
  abstract cool(): void
}
";
    assert_snapshot!(check("a.ts", source), @"
    /** A kiln. */
    @Injectable({scope:'shed'})
    export abstract class Kiln<T>extends Oven<T>implements Hot{
    @Input()heat=0
    static{L5}
    onDone=(pot:T):void=>{L6-8}
    constructor(@Inject(FUEL)private fuel:Fuel){L9}
    /** Lights it. */
    @Get('/light')
    @Auth()
    async light():Promise<void>{L14-16}
    abstract cool():void}
    ---
    Type Kiln 2..=18
    Function Kiln::onDone 6..=8
    Function Kiln::constructor 9..=9
    Function Kiln::light 14..=16
    Function Kiln::cool 17..=17
    ");
}

#[test]
fn types_and_namespaces() {
    let source = r"
export interface Pot {
  /** In grams.
   * Dry. */
  weight: number
  glaze(colour: string): Pot
}
export type Shelf<T> = { take(): T }
export const enum Cone { Six = 6 }
export namespace Shed.Tools {
  export function sweep() { dust() }
}
declare module 'clay' {
  function knead(): void
}
declare global {
  interface Window { kiln: Kiln }
}
";
    assert_snapshot!(check("a.ts", source), @"
    export interface Pot{
    /** In grams. */
    weight:number
    glaze(colour:string):Pot}
    export type Shelf<T>={take():T}
    export const enum Cone{Six=6}
    export namespace Shed.Tools{
    export function sweep(){L10}}
    declare module 'clay'{
    function knead():void}
    declare global{
    interface Window{kiln:Kiln}}
    ---
    Type Pot 1..=6
    Function Pot::glaze 5..=5
    Type Shelf 7..=7
    Type Cone 8..=8
    Module Shed.Tools 9..=11
    Function Shed.Tools::sweep 10..=10
    Module clay 12..=14
    Function clay::knead 13..=13
    Type Window 16..=16
    ");
}

#[test]
fn objects_and_constants() {
    let source = r"
export const api = {
  retries: 3,
  get(id: string) { return load(id) },
  admin: { drop: async (id: string) => { await remove(id) } },
}
export const CONES = {
  six: 'oxidation, about 1222 degrees',
  ten: 'reduction, about 1285 degrees',
} as const
export const { GET, POST: post, ...rest } = handlers
";
    assert_snapshot!(check("a.ts", source), @"
    export const api={retries:3,get(id:string){L3},admin:{drop:async(id:string)=>{L4}},}
    export const CONES={L6-9}as const
    export const{GET,POST:post,...rest}=handlers
    ---
    Constant api 1..=5
    Function api::get 3..=3
    Function admin::drop 4..=4
    Constant CONES 6..=9
    Constant GET 10..=10
    Constant post 10..=10
    Constant rest 10..=10
    ");
}

#[test]
fn generic_call_signatures_without_semicolons() {
    let source = r"
export interface Take {
  <T>(key: T): Shelf[T]
  // By number.
  <T>(key: T, n: number): Promise<T>
}
export type After = string
export const last = () => { run() }
";
    assert_snapshot!(check("a.ts", source), @"
    export interface Take{
    <T>(key:T):Shelf[T]
    <T>(key:T,n:number):Promise<T>}
    export type After=string
    export const last=()=>{L7}
    ---
    Type Take 1..=5
    Type After 6..=6
    Function last 7..=7
    ");
}

#[test]
fn what_the_grammar_cannot_follow_is_kept() {
    let source = r"
export function before() { one() }
export type * from './pots'
export interface Box<in out T> { value: T }
export function after() { two() }
";
    assert_snapshot!(check("a.ts", source), @"
    export function before(){L1}
    export type * from './pots' // unparsed, kept as written: L2-3
    export interface Box<in out T>{value:T}
    export function after(){L4}
    ---
    Function before 1..=1
    Type Box 3..=3
    Function after 4..=4
    unparsed 2..=3
    ");
}

#[test]
fn a_file_that_stops_halfway() {
    let source = r"
export function before() { one() }
export class Kiln {
  light() {
    if (wet) {
      call(
";
    assert_snapshot!(check("a.ts", source), @"
    export function before(){L1}
    export class Kiln { // unparsed, kept as written: L2-5
      light() {
        if (wet) {
          call(
    ---
    Function before 1..=1
    unparsed 2..=5
    ");
}

#[test]
fn a_long_type_keeps_every_member() {
    let members: String = (0..300).map(|n| format!("  step{n}(pot: Pot): void\n")).collect();
    assert!(
        check("a.ts", &format!("interface Kiln {{\n{members}}}\n"))
            .contains("step299(pot:Pot):void")
    );
}

#[test]
fn literals_keep_their_white_space() {
    let source = r"
const SEP = ',  ', LINE = /a , b/
function pad(text = `a ,
  b`): `${string} = ` { run() }
";
    assert_snapshot!(check("a.ts", source), @"
    const SEP=',  ',LINE=/a , b/
    function pad(text=`a ,
      b`):`${string} = `{L2-3}
    ---
    Constant SEP 1..=1
    Constant LINE 1..=1
    Function pad 2..=3
    ");
}
