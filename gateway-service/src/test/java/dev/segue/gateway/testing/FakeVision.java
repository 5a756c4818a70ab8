package dev.segue.gateway.testing;

import dev.segue.kit.Call;
import dev.segue.proto.SegueException;
import dev.segue.proto.StageMethod;
import dev.segue.v1.EncodeRequest;
import dev.segue.v1.EncodeResponse;
import dev.segue.v1.ImageView;
import java.util.List;

/** Sees an image's bytes as text, a view to each line with the line as its key, and refuses one that says "broken". */
public final class FakeVision extends FakeStage<EncodeRequest, EncodeResponse> {
    FakeVision() {
        super(StageMethod.ENCODE);
    }

    @Override
    public void serve(Call<EncodeRequest, EncodeResponse> call) {
        EncodeRequest request = call.receive();
        List<String> lines = (request.hasImage() ? request.getImage().getData().toStringUtf8() : "the sound itself")
                .lines()
                .limit(8)
                .toList();
        if (lines.contains("broken")) {
            throw SegueException.invalid("image", "The image is damaged.");
        }
        for (int index = 0; index < lines.size(); index++) {
            String line = lines.get(index);
            var view = ImageView.newBuilder()
                    .setIndex(index)
                    .setCount(lines.size())
                    .setKey(line.substring(0, Math.min(line.length(), 40)));
            emit(call, EncodeResponse.newBuilder().setView(view).build());
        }
    }
}
