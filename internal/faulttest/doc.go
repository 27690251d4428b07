// Package faulttest holds tests that harm real pipelark processes, and then audit
// their history against a database that has counted every statement.
//
// A test makes a lab, starts processes in it, and does its harm. The pipelines are
// in factory_test.go, and what must hold after any fault is in audit_test.go.
//
// PIPELARK_TEST_SEED chooses other random moments, and PIPELARK_TEST_BINARY names a
// program to test in place of one that is built from this checkout.
package faulttest
