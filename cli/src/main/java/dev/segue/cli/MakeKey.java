package dev.segue.cli;

import dev.segue.deployment.config.KeysFile;
import dev.segue.models.Digests;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(name = "key", description = "Make an API key, and print its entry for the keys file.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class MakeKey implements Callable<Integer> {
    @ParentCommand
    private Segue segue;

    @Parameters(paramLabel = "NAME", description = "Who the key is for, as logs and metrics will name it.")
    private String name;

    @Override
    public Integer call() {
        if (!name.matches(KeysFile.NAME_PATTERN)) {
            throw CommandException.badInput("A key's name is " + KeysFile.NAME_RULE + ".");
        }
        byte[] random = new byte[24];
        new SecureRandom().nextBytes(random);
        String key = "sk-" + HexFormat.of().formatHex(random);
        // Apart, so that the entry can be appended to the file and the key never is.
        segue.err.println("The key, which is kept nowhere: " + key);
        segue.out.println("  - {name: \"%s\", sha256: %s}".formatted(name, Digests.ofText(key)));
        return ExitCode.OK;
    }
}
