use insta::assert_snapshot;

use crate::check;

#[test]
fn declarations_properties_and_attributes() {
    let source = r#"
using System;

namespace Shed;

/// <summary>
/// A kiln.
/// </summary>
[Serializable]
public class Kiln<T> : Oven where T : Pot
{
    public const int Limit = 1300;
    private int heat = 0;
    public event Action Done;
    public int Heat { get; private set; } = 0;
    public int Cone { get { return heat / 100; } }
    public bool IsHot => heat > 600;
    public T this[int i] => pots[i];

    #region Firing
    public Kiln(int heat) : base(heat) { this.heat = heat; }

    [Obsolete("Use Light")]
    public async Task<bool> Fire(
        T pot,
        int hours = 8)
    {
        return true;
    }
    #endregion
#if DEBUG
    void Cool() => Rest();
#endif
    public static Kiln<T> operator +(Kiln<T> a, T b) { return a; }
}
public interface IHot { void Burn(); }
public record Pot(int Grams);
enum Glaze { Matt, Gloss }
public delegate void Fired(Pot pot);
"#;
    assert_snapshot!(check("a.cs", source), @r#"
    using System;
    namespace Shed;
    /// A kiln.
    [Serializable]
    public class Kiln<T>:Oven where T:Pot{
    public const int Limit=1300;
    private int heat=0;
    public event Action Done;
    public int Heat{get;private set;}=0;
    public int Cone{get{L15}}
    public bool IsHot=>…L16;
    public T this[int i]=>…L17;
    #region Firing
    public Kiln(int heat):…L20{L20}
    [Obsolete("Use Light")]
    public async Task<bool>Fire(T pot,int hours=8){L22-28}
    #endregion
    #if DEBUG
    void Cool()=>…L31;
    #endif
    public static Kiln<T>operator+(Kiln<T>a,T b){L33}}
    public interface IHot{void Burn();}
    public record Pot(int Grams);
    enum Glaze{Matt,Gloss}
    public delegate void Fired(Pot pot);
    ---
    Type Kiln 8..=34
    Constant Kiln::Limit 11..=11
    Function Kiln::Kiln 20..=20
    Function Kiln::Fire 22..=28
    Function Kiln::Cool 31..=31
    Function Kiln::operator 33..=33
    Type IHot 35..=35
    Function IHot::Burn 35..=35
    Type Pot 36..=36
    Type Glaze 37..=37
    Type Fired 38..=38
    "#);
}

#[test]
fn a_directive_within_a_signature() {
    let source = r"
namespace Shed
{
    /// <summary>A kiln.</summary>
#if NET8
    public class Kiln : ISpanFormattable {
#else
    public class Kiln {
#endif
        public void Fire() { Burn(); }
    }
}
";
    assert_snapshot!(check("a.cs", source), @"
    namespace Shed{
    /// A kiln.
    #if NET8
    public class Kiln:ISpanFormattable{
    #else
        public class Kiln {
    #endif
    public void Fire(){L9}}}
    ---
    Module Shed 1..=11
    Type Shed::Kiln 5..=10
    Function Kiln::Fire 9..=9
    ");
}
