package cli

// RootCommand lets the tests of the manual read the command tree.
var RootCommand = rootCommand
