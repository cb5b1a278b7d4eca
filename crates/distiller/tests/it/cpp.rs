use insta::assert_snapshot;

use crate::check;

#[test]
fn classes_templates_and_export_macros() {
    let source = r"
#include <vector>

namespace shed {

/// A kiln.
template <typename T>
class SHED_EXPORT Kiln : public Oven {
 public:
  explicit Kiln(int heat) : heat_(heat) { warm(); }
  ~Kiln() = default;
  [[nodiscard]] virtual bool Fire(const T& pot,
                                  int hours = 8) const = 0;
  T& operator[](int i) { return pots_[i]; }
  operator bool() const { return true; }

 private:
  void Cool() LOCKS_EXCLUDED(mutex_);
  int heat_ = 0;
};

template <typename T>
void Kiln<T>::Cool() {
  rest();
}

using Shelf = std::vector<Pot>;
enum class Glaze { kMatt, kGloss };
auto twice = [](int n) { return 2 * n; };

}  // namespace shed
";
    assert_snapshot!(check("a.cpp", source), @"
    #include <vector>
    namespace shed{
    /// A kiln.
    template<typename T>
    class SHED_EXPORT Kiln:public Oven{
    public:
    explicit Kiln(int heat):…L9{L9}
    ~Kiln()=default;
    [[nodiscard]]virtual bool Fire(const T&pot,int hours=8)const=0;
    T&operator[](int i){L13}
    operator bool()const{L14}
    private:
    void Cool()LOCKS_EXCLUDED(mutex_);
    int heat_=0;};
    template<typename T>
    void Kiln<T>::Cool(){L21-24}
    using Shelf=std::vector<Pot>;
    enum class Glaze{kMatt,kGloss};
    auto twice=[](int n){L28};}
    ---
    Module shed 3..=30
    Type shed::Kiln 6..=19
    Function Kiln::Kiln 9..=9
    Function Kiln::~Kiln 10..=10
    Function Kiln::Fire 11..=12
    Function Kiln::operator[] 13..=13
    Function Kiln::operator 14..=14
    Function Kiln::Cool 17..=17
    Function Kiln::Cool 21..=24
    Type shed::Shelf 26..=26
    Type shed::Glaze 27..=27
    Constant shed::twice 28..=28
    ");
}

#[test]
fn an_export_macro_does_not_make_a_class_a_function() {
    let source = r"
class SHED_EXPORT Pot {
  int grams GUARDED_BY(lock);
  void (*done)(int);
};
";
    assert_snapshot!(check("a.cpp", source), @"
    class SHED_EXPORT Pot{
    int grams GUARDED_BY(lock);
    void(*done)(int);};
    ---
    Type Pot 1..=4
    ");
}

#[test]
fn what_the_grammar_cannot_follow_is_kept() {
    let source = r"
void before() { one(); }
void broken() {
  int = = 1;
}
void after() { two(); }
";
    assert_snapshot!(check("a.cpp", source), @"
    void before(){L1}
    void broken(){ // unparsed, kept as written: L2-4
      int = = 1;
    }
    void after(){L5}
    ---
    Function before 1..=1
    Function broken 2..=4
    Function after 5..=5
    unparsed 2..=4
    ");
}
