package dev.segue.deployment.process;

import dev.segue.deployment.DeploymentException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A service's few options, read without a command-line library because every start would pay to load one. */
public final class CommandLine {
    private static final int MAX_PORT = 65_535;

    private final Map<String, String> options = new HashMap<>();

    private CommandLine() {}

    /** Takes {@code --name value} and {@code --name=value}. {@code usage} ends each complaint. */
    public static CommandLine parse(String[] args, Set<String> switches, Set<String> valued, String usage) {
        CommandLine line = new CommandLine();
        int next = 0;
        while (next < args.length) {
            String[] option = args[next++].split("=", 2);
            if (option.length == 1 && switches.contains(option[0])) {
                line.options.put(option[0], "");
            } else if (!valued.contains(option[0])) {
                throw new DeploymentException("Unknown option " + option[0] + ". " + usage);
            } else if (option.length == 1 && next == args.length) {
                throw new DeploymentException(option[0] + " needs a value. " + usage);
            } else {
                line.options.put(option[0], option.length == 2 ? option[1] : args[next++]);
            }
        }
        return line;
    }

    public boolean has(String name) {
        return options.containsKey(name);
    }

    public Optional<String> text(String name) {
        return Optional.ofNullable(options.get(name));
    }

    public int port(String name, int fallback) {
        return number(name, fallback, MAX_PORT);
    }

    public int number(String name, int fallback, int max) {
        String text = options.get(name);
        if (text == null) {
            return fallback;
        }
        if (!text.matches("\\d{1,10}") || Long.parseLong(text) > max) {
            throw new DeploymentException(name + " must be a number from 0 to " + max + ", not '" + text + "'.");
        }
        return Integer.parseInt(text);
    }
}
