// The copy of ICU that comes with Swift's Foundation on Linux, so nothing needs to be installed.
// ICU renames its functions with macros, which Swift cannot see through.
#include <_foundation_unicode/ucol.h>

/// A collator that reads digits as numbers, and treats composed and decomposed accents alike. Null on failure.
static inline const UCollator *ambit_open_collator(const char *locale) {
    UErrorCode status = U_ZERO_ERROR;
    UCollator *collator = ucol_open(locale, &status);
    ucol_setAttribute(collator, UCOL_NUMERIC_COLLATION, UCOL_ON, &status);
    ucol_setAttribute(collator, UCOL_NORMALIZATION_MODE, UCOL_ON, &status);
    return U_SUCCESS(status) ? collator : NULL;
}

/// Compares two texts in UTF-8, and returns -1, 0 or 1. Any number of threads may share the collator.
static inline int ambit_collate(
    const UCollator *collator, const void *one, int32_t one_length, const void *other, int32_t other_length) {
    UErrorCode status = U_ZERO_ERROR;
    return ucol_strcollUTF8(collator, (const char *)one, one_length, (const char *)other, other_length, &status);
}
