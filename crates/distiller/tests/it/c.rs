use insta::assert_snapshot;

use crate::check;

#[test]
fn export_macros_and_conditionals() {
    let source = r#"
#ifndef KILN_H
#define KILN_H
#include <stdio.h>
#define LIMIT 1300
#define FIRE(pot) do { \
    burn(pot); \
  } while (0)

#ifdef __cplusplus
extern "C" {
#endif

/** A kiln. */
typedef struct kiln {
    int heat; /* degrees */
    void (*done)(int);
} kiln_t;
enum glaze { MATT, GLOSS };
static const int cones[] = { 6, 10 };

/* Lights it.
 * Slowly. */
KILN_API int kiln_light(kiln_t *kiln,
                        int fuel);
KILN_API kiln_t *KILN_CALL kiln_new(void);

#ifdef _WIN32
static char *name(void) { return "win"; }
#else
static char *name(void) { return "unix"; }
#endif

int cool(int n) {
#ifdef FAST
    if (n) {
#else
    if (!n) {
#endif
        rest();
    }
}

#ifdef __cplusplus
}
#endif
#endif
"#;
    assert_snapshot!(check("a.c", source), @r#"
    #ifndef KILN_H
    #define KILN_H
    #include <stdio.h>
    #define LIMIT 1300
    #define FIRE(pot) do { \
        burn(pot); \
      } while (0)
    #ifdef __cplusplus
    extern "C"{
    #endif
    /** A kiln. */
    typedef struct kiln{
    int heat;
    void(*done)(int);}kiln_t;
    enum glaze{MATT,GLOSS};
    static const int cones[]={6,10};
    /* Lights it. */
    KILN_API int kiln_light(kiln_t*kiln,int fuel);
    KILN_API kiln_t*KILN_CALL kiln_new(void);
    #ifdef _WIN32
    static char*name(void){L28}
    #else
    static char*name(void){L30}
    #endif
    int cool(int n){L33-41}
    #ifdef __cplusplus
    }
    #endif
    #endif
    ---
    Macro KILN_H 2..=2
    Macro LIMIT 4..=4
    Macro FIRE 5..=7
    Type kiln_t 14..=17
    Type glaze 18..=18
    Constant cones 19..=19
    Function kiln_light 23..=24
    Function kiln_new 25..=25
    Function name 28..=28
    Function name 30..=30
    Function cool 33..=41
    "#);
}

#[test]
fn a_type_in_capitals_is_no_macro() {
    let source = r"
FILE *open_log(void) { return 0; }
static DWORD WINAPI run(LPVOID data) { return 0; }
typedef BOOL (PASCAL *Connect)(int socket);
UINT count;
struct RGB black;
#define LOW (-1)
";
    assert_snapshot!(check("a.c", source), @"
    FILE*open_log(void){L1}
    static DWORD WINAPI run(LPVOID data){L2}
    typedef BOOL(PASCAL*Connect)(int socket);
    UINT count;
    struct RGB black;
    #define LOW (-1)
    ---
    Function open_log 1..=1
    Function run 2..=2
    Type Connect 3..=3
    Constant count 4..=4
    Constant black 5..=5
    Macro LOW 6..=6
    ");
}

#[test]
fn fields_that_a_macro_declares() {
    let source = r"
#define POT_FIELDS \
  int grams; /* dry */ \
  int cone;
struct pot {
  int id;
  POT_FIELDS
};
";
    assert_snapshot!(check("a.c", source), @r"
    #define POT_FIELDS \
    int grams; /* dry */ \
      int cone;
    struct pot{
    int id;
    POT_FIELDS};
    ---
    Macro POT_FIELDS 1..=3
    Type pot 4..=7
    ");
}
