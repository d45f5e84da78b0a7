/* The routines that R calls: the door to Rust, and two things that only R's C interface offers. */

#include <stdint.h>

#include <R.h>
#include <Rinternals.h>
#include <R_ext/Altrep.h>
#include <R_ext/Visibility.h>

SEXP savvy_invoke__ffi(SEXP operation, SEXP arguments, SEXP poll);

/* R's jumps must not cross Rust's frames. savvy returns them as tagged pointers, to be resumed here. */
static SEXP invoke(SEXP operation, SEXP arguments, SEXP poll) {
    uintptr_t result = (uintptr_t) savvy_invoke__ffi(operation, arguments, poll);
    SEXP value = (SEXP) (result & ~(uintptr_t) 1);
    if (!(result & 1)) return value;
    PROTECT(value);
    if (TYPEOF(value) == CHARSXP) Rf_errorcall(R_NilValue, "%s", CHAR(value));
    R_ContinueUnwind(value);
}

static SEXP check_interrupt(void) {
    R_CheckUserInterrupt();
    return R_NilValue;
}

/* A raw vector that evaluates a call when it is first read. Unlike a promise, it is read by saveRDS(),
 * which writes it as an ordinary vector. */
static R_altrep_class_t lazy_raw_class;

static SEXP lazy_raw(SEXP call) {
    return R_new_altrep(lazy_raw_class, call, R_NilValue);
}

static SEXP contents(SEXP x) {
    if (R_altrep_data2(x) == R_NilValue) {
        PROTECT(x);
        R_set_altrep_data2(x, Rf_eval(R_altrep_data1(x), R_BaseEnv));
        UNPROTECT(1);
    }
    return R_altrep_data2(x);
}

static R_xlen_t lazy_length(SEXP x) {
    return XLENGTH(contents(x));
}

static void *lazy_data(SEXP x, Rboolean writeable) {
    return RAW(contents(x));
}

static const R_CallMethodDef routines[] = {
    {"invoke", (DL_FUNC) &invoke, 3},
    {"check_interrupt", (DL_FUNC) &check_interrupt, 0},
    {"lazy_raw", (DL_FUNC) &lazy_raw, 1},
    {NULL, NULL, 0}
};

attribute_visible void R_init_placate(DllInfo *dll) {
    R_registerRoutines(dll, NULL, routines, NULL, NULL);
    R_useDynamicSymbols(dll, FALSE);
    lazy_raw_class = R_make_altraw_class("lazy_raw", "placate", dll);
    R_set_altrep_Length_method(lazy_raw_class, lazy_length);
    R_set_altvec_Dataptr_method(lazy_raw_class, lazy_data);
}
