package dev.segue.models;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.segue.models.ModelSource.Remote;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** What Segue asks of a Hugging Face hub: a revision's commit, a folder's files, and a file or its hash. */
final class Hub {
    private static final Pattern NEXT_PAGE = Pattern.compile("<([^>]+)>;\\s*rel=\"next\"");

    /** A page lists a thousand files in well under 1 MiB. */
    private static final int MAX_PAGE_BYTES = 16 << 20;

    private static final int MAX_PAGES = 100;
    private static final int ATTEMPTS = 2;

    private record Page(JsonNode json, @Nullable URI next) {}

    private final HubConnection connection;

    Hub(HubConnection connection) {
        this.connection = connection;
    }

    static boolean isCommit(String revision) {
        return revision.matches("[0-9a-f]{40}");
    }

    String commit(Remote remote, String subject) {
        String path =
                "/api/models/%s/revision/%s".formatted(escapePath(remote.repository()), escape(remote.revision()));
        String commit =
                page(connection.address(path), subject).json().path("sha").asString("");
        if (!isCommit(commit)) {
            throw connection.unreachable(subject, new IOException("the answer names no commit"));
        }
        return commit;
    }

    /** The files directly in {@code folder}, which is empty or ends with a slash. */
    List<HubFile> list(String repository, String commit, String folder, String subject) {
        List<HubFile> files = new ArrayList<>();
        String path = "/api/models/%s/tree/%s/%s".formatted(escapePath(repository), commit, escapePath(folder));
        URI next = connection.address(path.substring(0, path.length() - 1));
        for (int pages = 0; next != null && pages < MAX_PAGES; pages++) {
            Page page = page(next, subject);
            for (JsonNode entry : page.json()) {
                String where = entry.path("path").asString("");
                String name = where.startsWith(folder) ? where.substring(folder.length()) : "";
                String id = (entry.has("lfs") ? entry.path("lfs") : entry)
                        .path("oid")
                        .asString("");
                // Names become paths on this machine, so only plain ones are taken.
                if (entry.path("type").asString("").equals("file") && name.matches("[^./\\\\:\\x00][^/\\\\:\\x00]*")) {
                    files.add(new HubFile(name, entry.path("size").asLong(0), HubFile.isId(id) ? id : ""));
                }
            }
            next = page.next();
        }
        return files;
    }

    /** Brings {@code file} to {@code target}, checked, and returns its SHA-256. The caller holds the target's lock. */
    String download(String repository, String commit, String folder, HubFile file, Path target, Progress progress)
            throws IOException {
        URI address = addressOf(repository, commit, folder + file.name());
        return new Download(connection, address, file, repository + "/" + file.name(), progress).to(target);
    }

    /** For a file whose hash a gated repository leaves out of its listing. Empty if the hub does not tell it here either. */
    String hiddenId(String repository, String commit, String path) {
        String subject = repository + "/" + path;
        try {
            return connection.linkedId(addressOf(repository, commit, path), subject);
        } catch (IOException e) {
            throw connection.unreachable(subject, e);
        }
    }

    InputStream open(String repository, String commit, String path) {
        String subject = repository + "/" + path;
        try {
            return connection
                    .get(addressOf(repository, commit, path), 0, subject)
                    .getInputStream();
        } catch (IOException e) {
            throw connection.unreachable(subject, e);
        }
    }

    private URI addressOf(String repository, String commit, String path) {
        return connection.address("/%s/resolve/%s/%s".formatted(escapePath(repository), commit, escapePath(path)));
    }

    private Page page(URI address, String subject) {
        for (int attempt = 1; ; attempt++) {
            try {
                HttpURLConnection response = connection.get(address, 0, subject);
                try (InputStream body = response.getInputStream()) {
                    Matcher link = NEXT_PAGE.matcher(Objects.requireNonNullElse(response.getHeaderField("Link"), ""));
                    return new Page(
                            JsonFiles.MAPPER.readTree(body.readNBytes(MAX_PAGE_BYTES)),
                            link.find() ? HubConnection.follow(address, link.group(1)) : null);
                }
            } catch (JacksonException e) {
                throw connection.unreachable(subject, new IOException("the answer is not a hub's", e));
            } catch (IOException e) {
                if (attempt == ATTEMPTS) {
                    throw connection.unreachable(subject, e);
                }
            }
        }
    }

    private static String escape(String segment) {
        return URLEncoder.encode(segment, UTF_8).replace("+", "%20");
    }

    private static String escapePath(String path) {
        return escape(path).replace("%2F", "/");
    }
}
