<?xml version="1.0" encoding="UTF-8"?>
<!-- The pom that is published with sluice-api.jar. ApiJar.java fills in the versions. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.sluice</groupId>
  <artifactId>sluice-api</artifactId>
  <version>@sluice@</version>
  <name>Sluice plug-in API</name>
  <description>What a plug-in compiles against. It has no code, so give it the scope provided.</description>
  <licenses>
    <license>
      <name>Apache-2.0</name>
    </license>
  </licenses>
  <dependencies>
    <dependency>
      <groupId>tools.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <version>@jackson@</version>
    </dependency>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <version>1.0.1</version>
    </dependency>
  </dependencies>
</project>
