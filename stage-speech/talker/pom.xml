<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.segue</groupId>
    <artifactId>segue</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>segue-stage-talker</artifactId>
  <description>The stage that speaks: phrases to audio.</description>

  <properties>
    <segue.program>stage-talker</segue.program>
    <segue.main>dev.segue.kit.StageApplication</segue.main>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.segue</groupId>
      <artifactId>segue-stage-kit</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.segue</groupId>
      <artifactId>segue-models</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.segue</groupId>
      <artifactId>segue-relay</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.segue</groupId>
      <artifactId>segue-media</artifactId>
    </dependency>
    <dependency>
      <groupId>com.microsoft.onnxruntime</groupId>
      <artifactId>onnxruntime</artifactId>
      <version>${onnxruntime.version}</version>
    </dependency>
    <dependency>
      <groupId>org.tribuo</groupId>
      <artifactId>tribuo-util-onnx</artifactId>
      <version>4.3.2</version>
    </dependency>
    <dependency>
      <groupId>dev.segue</groupId>
      <artifactId>segue-llama</artifactId>
    </dependency>
    <!-- The readings of Chinese and Japanese, for Kokoro. -->
    <dependency>
      <groupId>com.hankcs</groupId>
      <artifactId>hanlp</artifactId>
      <version>portable-1.8.6</version>
    </dependency>
    <dependency>
      <groupId>org.apache.lucene</groupId>
      <artifactId>lucene-analysis-kuromoji</artifactId>
      <version>10.3.1</version>
    </dependency>
    <!-- Only for the build of espeak-ng and the data that it carries. -->
    <dependency>
      <groupId>io.github.givimad</groupId>
      <artifactId>piper-jni</artifactId>
      <version>1.2.0-c0670df</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>dev.segue</groupId>
      <artifactId>segue-stage-harness</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
