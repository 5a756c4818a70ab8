package dev.segue.talker.phonemes;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.segue.models.ModelException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Text to IPA with espeak-ng. The library keeps its state in globals, so a process has one, used by one at a time. */
public final class Espeak {
    private static final int OUTPUT_SYNCHRONOUS = 2;
    private static final int INITIALIZE_DONT_EXIT = 0x8000;
    private static final int CHARS_UTF8 = 1;
    private static final int PHONEMES_IPA = 2;
    private static final int PHONEMES_TIE = 0x80;

    /** The library builds its file names in buffers of 160 bytes, and silently cuts what does not fit. */
    private static final int MAX_PATH_BYTES = 120;

    /** Marks a word that was read in another language, as in "(en)wiːkɛnd(fr)". */
    private static final Pattern LANGUAGE_SWITCH = Pattern.compile("\\([^)]*\\)");

    /**
     * What becomes a space. NUL would end the text, and other control codes are commands. A hyphen that joins nothing
     * to a word in an Indic script crashes the library, so only a minus sign and the usual compounds keep theirs.
     */
    private static final Pattern UNSAFE =
            Pattern.compile("\\p{Cc}|_|(?!(?<=%1$s)-%1$s|(?<!\\S)-\\d)-".formatted("[\\p{IsLatin}\\p{IsCyrillic}\\d]"));

    /**
     * Said and thrown away after each text. The library keeps a char that it has read ahead, and what it expects of the
     * next few English words ("have" makes "read" a past tense), and these would change another listener's speech.
     */
    private static final String RINSE = "one one one";

    private static @Nullable Espeak instance;

    private final MethodHandle setVoiceByName;
    private final MethodHandle textToPhonemes;
    private String language = "";

    private Espeak(EspeakFiles files) throws Throwable {
        SymbolLookup library = SymbolLookup.libraryLookup(files.library(), Arena.global());
        setVoiceByName = function(library, "espeak_SetVoiceByName", JAVA_INT, ADDRESS);
        textToPhonemes =
                function(library, "espeak_TextToPhonemesWithTerminator", ADDRESS, ADDRESS, JAVA_INT, JAVA_INT, ADDRESS);
        MethodHandle initialize =
                function(library, "espeak_Initialize", JAVA_INT, JAVA_INT, JAVA_INT, ADDRESS, JAVA_INT);
        MemorySegment data = Arena.global().allocateFrom(shortPath(files.data()).toString());
        if ((int) initialize.invokeExact(OUTPUT_SYNCHRONOUS, 0, data, INITIALIZE_DONT_EXIT) <= 0) {
            throw new IOException("it cannot read its data in " + files.data());
        }
    }

    /** Loads the library from {@code files}, unless it is loaded already. */
    public static synchronized Espeak load(EspeakFiles files) {
        if (instance == null) {
            try {
                instance = new Espeak(files);
            } catch (Throwable e) {
                throw EspeakFiles.missing(e);
            }
        }
        return instance;
    }

    /**
     * Gives the sounds of the words, with spaces between them and each clause's punctuation after it, as Piper's voices
     * were trained.
     *
     * @param language one of espeak-ng's voices, such as {@code en-us}
     */
    public String phonemes(String language, String text) {
        return phonemes(language, text, PHONEMES_IPA);
    }

    /** As {@link #phonemes(String, String)}, with {@code ^} between the letters that spell one sound. */
    public String tiedPhonemes(String language, String text) {
        return phonemes(language, text, PHONEMES_IPA | PHONEMES_TIE | ('^' << 8));
    }

    private synchronized String phonemes(String language, String text, int mode) {
        try (Arena arena = Arena.ofConfined()) {
            if (!language.equals(this.language)) {
                this.language = "";
                if ((int) setVoiceByName.invokeExact(arena.allocateFrom(language)) != 0) {
                    throw ModelException.invalid(
                            "espeak-ng has no language '%s'. Correct espeak.voice in the voice's .onnx.json file."
                                    .formatted(language));
                }
                this.language = language;
            }
            String sounds = translate(arena, UNSAFE.matcher(text).replaceAll(" "), mode);
            translate(arena, RINSE, mode);
            return LANGUAGE_SWITCH.matcher(sounds).replaceAll("").strip();
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new AssertionError("A native call threw a checked exception", e);
        }
    }

    private String translate(Arena arena, String text, int mode) throws Throwable {
        MemorySegment cursor = arena.allocateFrom(ADDRESS, arena.allocateFrom(text));
        MemorySegment terminator = arena.allocate(JAVA_INT);
        var sounds = new StringBuilder();
        while (cursor.get(ADDRESS, 0).address() != 0) {
            var clause = (MemorySegment) textToPhonemes.invokeExact(cursor, CHARS_UTF8, mode, terminator);
            if (clause.address() == 0) {
                break;
            }
            sounds.append(clause.reinterpret(Integer.MAX_VALUE).getString(0));
            sounds.append(punctuation(terminator.get(JAVA_INT, 0))).append(' ');
        }
        return sounds.toString();
    }

    /** The low 20 bits hold the clause's type, its intonation and its pause. */
    private static String punctuation(int terminator) {
        return switch (terminator & 0xFFFFF) {
            case 0x80000 | 40 -> ".";
            case 0x82000 | 40 -> "?";
            case 0x83000 | 45 -> "!";
            case 0x41000 | 20 -> ",";
            case 0x40000 | 30 -> ":";
            case 0x41000 | 30 -> ";";
            default -> "";
        };
    }

    private static Path shortPath(Path folder) throws IOException {
        if (folder.toString().getBytes(UTF_8).length <= MAX_PATH_BYTES) {
            return folder;
        }
        Path links = Files.createTempDirectory("segue");
        links.toFile().deleteOnExit();
        Path link = Files.createSymbolicLink(links.resolve("espeak"), folder);
        link.toFile().deleteOnExit();
        return link;
    }

    private static MethodHandle function(
            SymbolLookup library, String name, MemoryLayout result, MemoryLayout... arguments) {
        return Linker.nativeLinker()
                .downcallHandle(library.findOrThrow(name), FunctionDescriptor.of(result, arguments));
    }
}
