package dev.segue.vision;

import com.google.protobuf.ByteString;
import dev.segue.v1.EncodeRequest;
import dev.segue.v1.Image;
import dev.segue.v1.ImageDetail;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The files under src/test/resources. */
public final class TestImages {
    private TestImages() {}

    public static ByteString resource(String path) {
        try (InputStream in = TestImages.class.getResourceAsStream("/" + path)) {
            return ByteString.readFrom(in);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static ByteString image(String name) {
        return resource("images/" + name);
    }

    public static JsonNode json(String path) {
        return JsonMapper.shared().readTree(resource(path).toByteArray());
    }

    public static EncodeRequest request(ByteString file, ImageDetail detail) {
        return EncodeRequest.newBuilder()
                .setImage(Image.newBuilder().setData(file).setDetail(detail))
                .build();
    }

    public static EncodeRequest request(String name) {
        return request(image(name), ImageDetail.IMAGE_DETAIL_UNSPECIFIED);
    }
}
