package dev.segue.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The {@code segue} command. A subcommand reaches the outside world through its parent, which is this. */
@Command(
        name = "segue",
        description = "Runs and talks to a mesh that hears, sees, thinks and speaks.",
        mixinStandardHelpOptions = true,
        scope = ScopeType.INHERIT,
        sortOptions = false,
        sortSynopsis = false,
        versionProvider = Segue.Version.class,
        subcommands = {
            Up.class,
            Ask.class,
            ShowStatus.class,
            Pull.class,
            MakeKey.class,
            GetEngine.class,
            Bench.class,
            RunStage.class
        })
public final class Segue {
    /** How long a command gets to stop what it started, after Ctrl-C. Whatever is left dies with this process. */
    private static final Duration WIND_DOWN = Duration.ofSeconds(15);

    final InputStream in;
    final PrintWriter out;
    final PrintWriter err;
    final Map<String, String> environment;

    /** Where a mesh is looked for when none is named. */
    final String usualServer;

    Segue(InputStream in, PrintWriter out, PrintWriter err, Map<String, String> environment, String usualServer) {
        this.in = in;
        this.out = out;
        this.err = err;
        this.environment = environment;
        this.usualServer = usualServer;
    }

    public static void main(String[] args) {
        Thread main = Thread.currentThread();
        CountDownLatch finished = new CountDownLatch(1);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> windDown(main, finished)));
        Segue segue = new Segue(
                System.in, writer(FileDescriptor.out), writer(FileDescriptor.err), System.getenv(), "127.0.0.1:9090");
        int status;
        try {
            status = segue.run(args);
        } finally {
            finished.countDown();
        }
        System.exit(status);
    }

    int run(String... args) {
        CommandLine commands = new CommandLine(this)
                .setOut(out)
                .setErr(err)
                // A question may start with an @.
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setParameterExceptionHandler((error, _) -> misused(error))
                .setExecutionExceptionHandler((error, _, _) -> failed(error));
        if (args.length == 0) {
            commands.usage(err);
            return ExitCode.BAD_INPUT;
        }
        int status = commands.execute(args);
        out.flush();
        return status;
    }

    private int misused(ParameterException error) {
        err.println("segue: " + Printable.text(String.valueOf(error.getMessage())));
        UnmatchedArgumentException.printSuggestions(error, err);
        err.println("See `" + error.getCommandLine().getCommandSpec().qualifiedName() + " --help`.");
        return ExitCode.BAD_INPUT;
    }

    private int failed(Exception error) {
        if (Thread.interrupted() || error instanceof InterruptedException) {
            return ExitCode.INTERRUPTED;
        }
        if (error.getClass().getName().startsWith("dev.segue.")) {
            err.println("segue: " + Printable.text(String.valueOf(error.getMessage())));
        } else {
            error.printStackTrace(err);
        }
        return ExitCode.of(error);
    }

    private static void windDown(Thread main, CountDownLatch finished) {
        if (finished.getCount() > 0) {
            main.interrupt();
        }
        try {
            var _ = finished.await(WIND_DOWN.toSeconds(), TimeUnit.SECONDS);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }

    private static PrintWriter writer(FileDescriptor stream) {
        return new PrintWriter(new FileOutputStream(stream), true, UTF_8);
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"segue " + Segue.class.getPackage().getImplementationVersion()};
        }
    }
}
