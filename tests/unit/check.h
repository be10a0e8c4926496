/* cmocka, with the headers that it needs first. */
#ifndef GSUB_TESTS_CHECK_H
#define GSUB_TESTS_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

#endif
