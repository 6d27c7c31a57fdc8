// Tiebreak is an in-memory ranking engine that speaks the Redis protocol. This
// program is its server, and the tools that go with it: "tiebreak help" lists them.
package main

import (
	"fmt"
	"os"
	"slices"

	"github.com/alecthomas/kong"
)

// cli lists the subcommands. Each has its own file, with a Run method, and a
// Help method that gives an example.
type cli struct {
	Serve   serveCommand   `cmd:"" help:"Run the server."`
	Import  importCommand  `cmd:"" help:"Write the rows of a CSV, TSV or JSON Lines file to a board."`
	Export  exportCommand  `cmd:"" help:"Print all the rows of a view of a board as CSV or JSON Lines."`
	Top     topCommand     `cmd:"" help:"Print the top of a board as a table."`
	Copy    copyCommand    `cmd:"" help:"Copy the keys of a running Redis or Tiebreak."`
	Backup  backupCommand  `cmd:"" help:"Save a running server's data as one file."`
	Restore restoreCommand `cmd:"" help:"Make a new data directory from a backup."`
	Check   checkCommand   `cmd:"" help:"Verify a data directory, save what is still good, or go back to an earlier point."`
	Cluster clusterCommand `cmd:"" help:"Show or change the nodes of a cluster."`
	Version versionCommand `cmd:"" help:"Print the version."`
}

func main() { os.Exit(run(os.Args[1:])) }

func newParser() *kong.Kong {
	return kong.Must(&cli{},
		kong.Name("tiebreak"),
		kong.Description("An in-memory ranking engine that speaks the Redis protocol."),
		kong.DefaultEnvars("TIEBREAK"),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
	)
}

// run returns the exit status: 1 for a failure, 2 for a wrong command line.
func run(args []string) int {
	if len(args) == 0 {
		args = []string{"help"}
	}
	if args[0] == "help" {
		args = slices.Concat(args[1:], []string{"--help"})
	}
	command, err := newParser().Parse(args)
	if err != nil {
		fmt.Fprintf(os.Stderr, "tiebreak: %v (see --help)\n", err)
		return 2
	}
	if err := command.Run(); err != nil {
		fmt.Fprintln(os.Stderr, "tiebreak:", err)
		return 1
	}
	return 0
}
