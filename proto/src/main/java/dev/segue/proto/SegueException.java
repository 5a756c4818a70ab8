package dev.segue.proto;

import dev.segue.v1.Failure;
import dev.segue.v1.FailureCode;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.protobuf.ProtoUtils;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A refusal or failure whose message is meant for the caller. It crosses gRPC calls unchanged. */
public final class SegueException extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private static final Metadata.Key<Failure> TRAILER =
            Metadata.Key.of("segue-error-bin", ProtoUtils.metadataMarshaller(Failure.getDefaultInstance()));

    /** A message may quote the caller's input, and travels twice in trailers that are capped at 8 KiB. */
    private static final int MAX_MESSAGE_CHARS = 600;

    private static final int MAX_PARAM_CHARS = 100;

    private final Failure failure;

    public SegueException(Failure failure) {
        this(failure, null);
    }

    public SegueException(FailureCode code, String message) {
        this(code, "", message, null);
    }

    public SegueException(FailureCode code, String param, String message, @Nullable Throwable cause) {
        this(
                Failure.newBuilder()
                        .setCode(code)
                        .setParam(param)
                        .setMessage(message)
                        .build(),
                cause);
    }

    private SegueException(Failure failure, @Nullable Throwable cause) {
        super(shorten(failure.getMessage(), MAX_MESSAGE_CHARS), cause);
        this.failure = failure.toBuilder()
                .setParam(shorten(failure.getParam(), MAX_PARAM_CHARS))
                .setMessage(shorten(failure.getMessage(), MAX_MESSAGE_CHARS))
                .build();
    }

    /** The request is wrong, or over a limit; {@code param} is the field or the limit. */
    public static SegueException invalid(String param, String message) {
        return new SegueException(FailureCode.FAILURE_CODE_INVALID_REQUEST, param, message, null);
    }

    /** The request asks for something that this pipeline cannot give. */
    public static SegueException unsupported(String param, String message) {
        return new SegueException(FailureCode.FAILURE_CODE_UNSUPPORTED, param, message, null);
    }

    /** There is no room now; {@code param} is the limit that was reached. */
    public static SegueException full(String param, String message) {
        return new SegueException(FailureCode.FAILURE_CODE_FULL, param, message, null);
    }

    /** The caller is known, and may not do this. */
    public static SegueException forbidden(String param, String message) {
        return new SegueException(FailureCode.FAILURE_CODE_FORBIDDEN, param, message, null);
    }

    public static SegueException unavailable(String message) {
        return new SegueException(FailureCode.FAILURE_CODE_UNAVAILABLE, message);
    }

    public static SegueException internal(String message, @Nullable Throwable cause) {
        return new SegueException(FailureCode.FAILURE_CODE_INTERNAL, "", message, cause);
    }

    /** Recovers the failure that ended a gRPC call, or the nearest one if the transport itself failed. */
    public static SegueException from(Throwable error) {
        if (error instanceof SegueException known) {
            return known;
        }
        Metadata trailers = Status.trailersFromThrowable(error);
        Failure sent = trailers == null ? null : trailers.get(TRAILER);
        if (sent != null) {
            return new SegueException(sent);
        }
        Status status = Status.fromThrowable(error);
        FailureCode code = switch (status.getCode()) {
            case UNAVAILABLE, CANCELLED -> FailureCode.FAILURE_CODE_UNAVAILABLE;
            case DEADLINE_EXCEEDED -> FailureCode.FAILURE_CODE_TIMEOUT;
            case UNAUTHENTICATED -> FailureCode.FAILURE_CODE_UNAUTHENTICATED;
            // A message that is refused as it arrives ends its call without trailers.
            case RESOURCE_EXHAUSTED ->
                String.valueOf(status.getDescription()).contains("exceeds maximum size")
                        ? FailureCode.FAILURE_CODE_INVALID_REQUEST
                        : FailureCode.FAILURE_CODE_FULL;
            default -> FailureCode.FAILURE_CODE_INTERNAL;
        };
        return new SegueException(
                code, "", Objects.requireNonNullElse(status.getDescription(), error.toString()), error);
    }

    /** This failure as that of the stage in {@code role}. */
    public SegueException in(String role) {
        return new SegueException(failure.toBuilder().setStage(role).build(), getCause());
    }

    public Failure failure() {
        return failure;
    }

    public FailureCode code() {
        return failure.getCode();
    }

    /** The form in which a gRPC server sends this. */
    public StatusRuntimeException toStatus() {
        Status status = switch (code()) {
            case FAILURE_CODE_INVALID_REQUEST -> Status.INVALID_ARGUMENT;
            case FAILURE_CODE_UNSUPPORTED -> Status.FAILED_PRECONDITION;
            case FAILURE_CODE_UNAUTHENTICATED -> Status.UNAUTHENTICATED;
            case FAILURE_CODE_FORBIDDEN -> Status.PERMISSION_DENIED;
            case FAILURE_CODE_NOT_FOUND -> Status.NOT_FOUND;
            case FAILURE_CODE_DUPLICATE_ID -> Status.ALREADY_EXISTS;
            case FAILURE_CODE_FULL -> Status.RESOURCE_EXHAUSTED;
            case FAILURE_CODE_UNAVAILABLE -> Status.UNAVAILABLE;
            case FAILURE_CODE_TIMEOUT -> Status.DEADLINE_EXCEEDED;
            case FAILURE_CODE_INTERNAL, FAILURE_CODE_UNSPECIFIED, UNRECOGNIZED -> Status.INTERNAL;
        };
        Metadata trailers = new Metadata();
        trailers.put(TRAILER, failure);
        return status.withDescription(failure.getMessage()).asRuntimeException(trailers);
    }

    private static String shorten(String text, int maxChars) {
        return text.length() <= maxChars ? text : text.substring(0, maxChars - 3) + "...";
    }
}
