package dev.sluice.flow.provenance;

import dev.sluice.flow.setting.DataSourceRef;
import dev.sluice.flow.setting.LocalRef;
import dev.sluice.flow.setting.MayCallActions;
import dev.sluice.flow.setting.Params;
import dev.sluice.flow.setting.VariableRef;
import dev.sluice.value.PluginApi;
import dev.sluice.value.shape.Binding;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** What a {@link MovesValues} says of itself. */
@PluginApi(partly = true)
public interface DataFlow {
    /** The variable gets the setting's value, and nothing else. */
    @PluginApi
    void copies(Binding<?> value, VariableRef into);

    /** The setting says whom something is sent to. A param that reaches it is a target of the agents that call the action. */
    @PluginApi
    void sendsTo(Binding<?> recipients);

    /** The setting is the address of a request. A param that reaches its host is a target. */
    @PluginApi
    void requests(Binding<String> url);

    /** It sends text out of Sluice, so a link in any param is a target. */
    @PluginApi
    void sends();

    /** It may keep what it is given, for a later call to read. */
    void stores();

    /** @param params the template of a call's arguments */
    void reaches(JsonNode params, Target target);

    /** @param outputs for each name that the action returns, the name that gets it */
    void calls(MayCallActions call, Params params, Map<String, LocalRef> outputs);

    /** The name gets what the node reads outside, or in these data sources' files. Any of the node's bindings may have a say in that. */
    void fills(String name, List<DataSourceRef> from);

    /** The second data source gets a file of stored objects of the first one's class. */
    void exports(DataSourceRef objects, DataSourceRef files);

    /** The setting is the content of a new file in that data source. */
    void writesFile(DataSourceRef files, Binding<?> content);

    /** An agent's code can write files into that data source, if it is one of files. */
    void letsModelWriteFiles(DataSourceRef files);

    /** An agent's model can write to that variable or data source. */
    void letsModelWrite(String name);
}
